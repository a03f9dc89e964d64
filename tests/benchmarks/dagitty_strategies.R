# dagitty's judgement of strategies. The argument is a JSON file of graphs with their answers.
suppressMessages({library(dagitty); library(jsonlite)})
judge <- function(case) {
  graph <- dagitty(paste("dag {", case$dag, "}"))
  selected <- unlist(case$selected)
  held <- as.character(c(unlist(case$adjust), selected))
  valid <- if (is.null(case$instrument)) {
    case$strategy != "adjustment" || isAdjustmentSet(graph, held, "x", "y")
  } else {
    cut <- dagitty(paste("dag {", case$cut, "}"))
    dseparated(cut, case$instrument, "y", held) && dconnected(graph, case$instrument, "x", held) &&
      !any(c(case$instrument, held) %in% descendants(graph, "x"))
  }
  if (case$strategy %in% c("adjustment", "no-path")) return(c(valid, case$strategy == "adjustment" && valid))
  # Every subset is tried, as type = "all" would offer latent nodes too.
  others <- setdiff(names(graph), c("x", "y", latents(graph), selected))
  is_set <- function(bits) {
    isAdjustmentSet(graph, c(others[bitwAnd(bits, 2^(seq_along(others) - 1)) > 0], selected), "x", "y")
  }
  c(valid, any(vapply(seq_len(2^length(others)) - 1, is_set, TRUE)))
}
cat(toJSON(lapply(read_json(commandArgs(trailingOnly = TRUE)[1]), judge)))
