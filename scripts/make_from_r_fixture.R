# Runs the R side of docs/from-r.md, and saves its answers for tests/test_from_r.py.
# Needs R 4.5 or later, with jsonlite, car, lmtest, MASS, sandwich and leaps.
# Run from the project's root:  Rscript scripts/make_from_r_fixture.R

stopifnot(getRversion() >= "4.5")

page <- readLines("docs/from-r.md", encoding = "UTF-8")
fences <- grep("^```", page)
setup <- paste(page[(fences[1] + 1):(fences[2] - 1)], collapse = "\n")
cells <- sub("^\\| (.*?) \\| .*", "\\1", grep("^\\| .*`", page, value = TRUE), perl = TRUE)

# A plot's answer is its points. R draws every one of them through plot.xy.
drawn <- NULL
record_points <- function(xy, type) if (type == "p") drawn <<- rbind(drawn, cbind(xy$x, xy$y))
invisible(trace(graphics::plot.xy, quote(record_points(xy, type)), print = FALSE))
pdf(NULL)

summary_text <- function(s) {
  old <- options(digits = 7, useFancyQuotes = FALSE)
  on.exit(options(old))
  lines <- capture.output(print(s))
  paste(lines[grep("Residuals:", lines):length(lines)], collapse = "\n")
}

# summary(data) holds its numbers as text, such as "Median :19.2", to as many digits as this allows.
options(digits = 17)
numbers_in <- function(table) matrix(as.numeric(sub(".*:", "", table)), nrow(table))

# A value as plain data, under a key that says what kind of thing it is.
describe <- function(value) {
  if (inherits(value, "lm")) return(list(fit = list(coef(value), summary_text(summary(value)))))
  if (inherits(value, "summary.lm")) return(list(summary = summary_text(value)))
  if (inherits(value, "htest")) return(list(test = c(value$statistic, value$p.value)))
  if (inherits(value, "acf")) return(list(numbers = c(value$acf)))
  if (inherits(value, "coeftest")) return(list(numbers = value[, ]))
  if (is.data.frame(value)) return(list(frame = lapply(value, I)))
  if (is.table(value) && is.character(value)) return(list(description = numbers_in(value)))
  if (is.character(value)) return(list(text = as.vector(value)))
  list(numbers = if (is.matrix(value)) value else as.vector(value))
}

answer <- function(code) {
  drawn <<- NULL
  eval(parse(text = setup), globalenv())  # as at the prompt: boxcox looks for the data there
  value <- eval(parse(text = code), globalenv())
  if (is.null(drawn)) describe(value) else list(points = drawn)
}

to_json <- function(value) jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(17), na = "null")
entries <- vapply(cells, function(cell) {
  codes <- gsub("`", "", regmatches(cell, gregexpr("`[^`]*`", cell))[[1]])
  paste0(to_json(cell), ": ", to_json(lapply(codes, answer)))
}, "")
writeLines(sprintf('{"r_version": "%s", "setup": %s, "answers": {\n%s\n}}',
                   getRversion(), to_json(setup), paste(entries, collapse = ",\n")),
           "fixtures/from-r.json")
