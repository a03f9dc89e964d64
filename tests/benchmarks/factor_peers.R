# Rscript factor_peers.R SAMPLES.csv MODEL ordered|continuous
# For each run: lavaan's p-value, and the least Holm-adjusted one of dagitty's tetrads.
suppressMessages({
  library(lavaan)
  library(dagitty)
})
arguments <- commandArgs(TRUE)
samples <- read.csv(arguments[1])
model <- arguments[2]
is_ordered <- arguments[3] == "ordered"

loadings <- subset(lavaanify(model), op == "=~")
factors <- unique(loadings$lhs)
statements <- c(
  paste(factors, "[latent]"),
  paste(loadings$lhs, "->", loadings$rhs),
  if (length(factors) > 1) combn(factors, 2, paste, collapse = " <-> ")
)
tetrads <- vanishingTetrads(dagitty(paste("dag {", paste(statements, collapse = "\n"), "}")))

for (rows in split(samples[-1], samples$run)) {
  fitted <- tryCatch(
    {
      fit <- suppressWarnings(cfa(model, rows, ordered = is_ordered, se = "none", baseline = FALSE,
        test = if (is_ordered) "scaled.shifted" else "standard"))
      tail(lavInspect(fit, "test"), 1)[[1]]$pvalue
    },
    error = function(e) NA
  )
  found <- localTests(data = rows, tests = tetrads, type = "tetrads")$p.value
  cat(if (is.na(fitted)) 1 else fitted, min(p.adjust(found, "holm")), "\n")
}
