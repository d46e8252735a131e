# Objects as plain values, written in JSON: numbers, text, lists, named values, tables and models.

MOST_NUMBERS <- 50000  # in one object; a larger one is data or a simulation, and not an answer
MOST_ITEMS <- 100  # in one list

quoted <- function(text) {
  text <- gsub("([\"\\\\])", "\\\\\\1", iconv(text, "UTF-8", "UTF-8", sub = "?"))
  sprintf("\"%s\"", gsub("[[:cntrl:]]", " ", gsub("\n", "\\n", text, fixed = TRUE)))
}
json_numbers <- function(x, undefined = "NaN") {
  replace(sprintf("%.17g", as.double(x)), !is.finite(x), undefined)
}
json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")
json_texts <- function(texts) if (is.null(texts)) "null" else json_array(quoted(texts))
json_flag <- function(flag) if (flag) "true" else "false"
json_object <- function(items) {
  paste0("{", paste(sprintf("%s:%s", quoted(names(items)), items), collapse = ","), "}")
}
typed <- function(type, ...) json_object(c(type = quoted(type), ...))

# `room` is how many numbers it may hold. One odd object must not hide the others.
plain <- function(x, room = MOST_NUMBERS, depth = 4) {
  if (depth < 0) return("null")
  tryCatch(suppressWarnings(convert(x, room, depth)), error = function(e) "null")
}

convert <- function(x, room, depth) {
  if (is.null(x) || is.function(x) || is.language(x) || is.factor(x)) return("null")
  if (inherits(x, c("gg", "ggplot", "trellis", "gtable", "knitr_kable"))) return("null")
  if (inherits(x, c("lm", "summary.lm", "summary.glm"))) return(as_model(x))
  if (inherits(x, "summary.aov")) x <- x[[1]]
  if (inherits(x, "Matrix") && prod(dim(x)) <= room) x <- as.matrix(x)
  if (is.environment(x)) x <- fields_of(x)
  if (isS4(x)) x <- attributes(x)
  size <- if (is.null(dim(x))) length(x) else prod(dim(x))
  if (size > room) return("null")
  if (length(dim(x)) == 2) return(as_table(x))

  labels <- names(x)
  x <- unclass(x)
  items <- if (is.list(x)) vapply(x, plain, "", max(room %/% size, min(room, MOST_ITEMS)), depth - 1)
    else if (is.numeric(x)) json_numbers(x)
    else if (is.character(x)) quoted(substr(x, 1, 1000))
    else rep("null", size)
  # residuals() and predict() name their values by the row's number, which says nothing.
  if (!all(grepl("^[0-9]*$", labels))) {
    return(typed("named", names = json_texts(labels), values = json_array(items)))
  }
  if (size == 1 && !is.list(x)) items else json_array(items)
}

fields_of <- function(object) {
  Filter(function(field) !is.function(field) && !is.environment(field), as.list.environment(object))
}

as_table <- function(x) {
  rows <- trimws(rownames(x))  # summary.aov pads them
  if (all(grepl("^[0-9]*$", rows))) rows <- NULL
  if (is.data.frame(x)) {
    # A matrix of predictions may be one column of a data frame.
    columns <- as.list(do.call(data.frame, c(as.list(x), check.names = FALSE)))
  } else {
    columns <- lapply(seq_len(ncol(x)), function(j) unclass(x)[, j])
    names(columns) <- colnames(x)
  }
  numbers <- lapply(columns, function(column) {
    as.numeric(if (is.factor(column)) as.character(column) else column)
  })
  is_text <- vapply(columns, function(column) is.character(column) || is.factor(column), NA)
  labels <- which(is_text & vapply(numbers, function(column) all(is.na(column)), NA))
  # A column of labels says more than the names that rbind() or data.frame() picked up.
  if (length(labels) && (is.null(rows) || !anyDuplicated(columns[[labels[1]]]))) {
    rows <- as.character(columns[[labels[1]]])
    numbers <- numbers[-labels[1]]
  }
  cells <- unname(lapply(numbers, json_numbers, undefined = "null"))
  values <- json_array(sprintf("[%s]", do.call(paste, c(cells, sep = ","))))
  typed("table", rows = json_texts(rows), columns = json_texts(names(numbers)), values = values)
}

# A fit that is a function's result answers with all that it holds.
plain_result <- function(x) {
  if (!identical(class(x), "lm")) return(plain(x))
  as_model(x, list(fitted = x$fitted.values, residuals = x$residuals, df_residual = x$df.residual))
}

# Only the numbers that the student would see on printing it, and any `extras`.
as_model <- function(x, extras = list(), ...) {
  is_summary <- !inherits(x, "lm")
  if (is_summary) {
    terms <- names(x$aliased)
    table <- x$coefficients[match(terms, rownames(x$coefficients)), , drop = FALSE]
    per_term <- list(
      coefficients = table[, 1], std_errors = table[, 2], t_values = table[, 3], p_values = table[, 4]
    )
    overall <- c(
      df_residual = x$df[2], sigma = x[["sigma"]], aic = x[["aic"]],
      r_squared = x[["r.squared"]], adj_r_squared = x[["adj.r.squared"]]
    )
    if (length(f <- unname(x$fstatistic))) {
      p <- stats::pf(f[1], f[2], f[3], lower.tail = FALSE)
      overall <- c(overall, f_statistic = f[1], f_p_value = p)
    }
    n <- x$df[1] + x$df[2]
  } else {
    terms <- names(x$coefficients)
    per_term <- list(coefficients = x$coefficients)
    overall <- NULL
    n <- x$rank + x$df.residual
  }
  numbers <- c(
    vapply(c(per_term, extras), function(values) json_array(json_numbers(values)), ""),
    vapply(overall, json_numbers, "")
  )
  typed("model",
    formula = quoted(deparse1(stats::formula(x$terms))), response = quoted(deparse1(x$terms[[2]])),
    terms = json_texts(terms), n = json_numbers(n), numbers = json_object(numbers), ...
  )
}
