# The R side of bench: fits RcppML with default settings and prints its result as JSON.
suppressMessages({
  library(Matrix)
  library(RcppML)
})
task <- jsonlite::fromJSON(commandArgs(trailingOnly = TRUE))

input <- file(task$file, "rb")
integers <- function(n) readBin(input, "integer", n, size = 4, endian = "little")
size <- integers(3)
years <- integers(size[1])
start <- integers(size[1] + 1)
index <- integers(size[3])
# Rows of X read as columns give terms by documents, which is how RcppML takes samples.
a <- new("dgCMatrix", p = start, i = index, x = readBin(input, "double", size[3], endian = "little"), Dim = size[2:1])
close(input)

times <- c()
while (length(times) < 5 && sum(times) < 5) {
  times <- c(times, system.time(model <- nmf(a, task$k, seed = 1, verbose = FALSE))[["elapsed"]])
}
peak <- 0
if (file.exists("/proc/self/status")) {
  peak <- as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1024
}
w <- model$w %*% diag(model$d, task$k)
removed <- sum(as.matrix(crossprod(w, a)) * model$h) - sum(crossprod(w) * tcrossprod(model$h)) / 2
cat(jsonlite::toJSON(list(seconds = min(times), score = removed, peak_mb = peak), auto_unbox = TRUE, digits = NA))
