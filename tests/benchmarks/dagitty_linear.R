# dagitty's linear tests of a graph's independences. The arguments are a CSV file and the graph.
suppressMessages(library(dagitty))
arguments <- commandArgs(trailingOnly = TRUE)
graph <- dagitty(paste("dag {", arguments[2], "}"))
found <- localTests(graph, read.csv(arguments[1]), type = "cis", max.conditioning.variables = 3)
cat(nrow(found), min(p.adjust(found$p.value), na.rm = TRUE) <= 0.05, "\n")
