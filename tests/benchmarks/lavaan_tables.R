# Rscript lavaan_tables.R MODELS: for each model, one to a line, the links of sem()'s parTable.
suppressMessages(library(lavaan))
set.seed(1)
for (model in readLines(commandArgs(TRUE)[1])) {
  names <- suppressWarnings(lavNames(lavaanify(model), "ov"))
  rows <- as.data.frame(matrix(rnorm(200 * length(names)), 200, dimnames = list(NULL, names)))
  table <- suppressMessages(suppressWarnings(parTable(sem(model, rows, representation = "RAM", do.fit = FALSE))))
  links <- subset(table, op %in% c("=~", "~", "~~") & lhs != rhs & !(free == 0 & ustart %in% 0))
  cat(paste(links$lhs, links$op, links$rhs), sep = ";")
  cat("\n")
}
