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
  sets <- adjustmentSets(graph, "x", "y", type = "all")
  c(valid, any(vapply(sets, function(set) all(selected %in% set), TRUE)))
}
cat(toJSON(lapply(read_json(commandArgs(trailingOnly = TRUE)[1]), judge)))
