# dagitty's tests of a graph's implied independences. The arguments are a CSV file and the edges.
suppressMessages(library(dagitty))
arguments <- commandArgs(trailingOnly = TRUE)
graph <- dagitty(paste("dag {", arguments[2], "}"))
found <- localTests(graph, read.csv(arguments[1]), type = "cis.chisq")
cat(min(p.adjust(found$p.value), na.rm = TRUE) <= 0.05, "\n")
