# What one statement shows, fits and assigns.
#
# The student's own print() and cat() lead here. Objects are taken as values and never printed,
# and what packages print is thrown away, so the text that remains is what the student composed.

MOST_TEXT <- 50000
MOST_SHOWN <- 200  # values by one statement; the last ones are kept
MOST_MODELS <- 20  # by one statement; the first ones are kept
PLACE_COST <- 20  # what a piece of output counts for, in characters, besides its text
RUN_CHARACTERS <- 5e6  # after so many in one run, only small objects are recorded

running <- ""  # the place of the statement that is running
NO_OUTPUT <- list(place = character(), is_text = logical(), content = character())
output <- NO_OUTPUT
models <- character()
errors <- character()
spent <- 0
globals <- list()  # as they were after the last statement

start_recording <- function() {
  take_output()
  spent <<- 0
  globals <<- list()
}

recorded <- function(x) {
  value <- plain(x, if (spent < RUN_CHARACTERS) MOST_NUMBERS else MOST_ITEMS)
  spent <<- spent + nchar(value, "bytes")
  value
}

# The innermost line of the student's own that is running.
students_line <- function() {
  for (call in rev(sys.calls())) {
    place <- place_in_source(attr(call, "srcref"))
    if (!is.null(place)) return(place)
  }
  running
}

# Text joins the text before it from the same line. What there is no room for goes from the start,
# since the answers are at the end.
add_output <- function(content, is_text) {
  force(content)
  place <- students_line()
  last <- length(output$place)
  if (is_text && last && output$is_text[last] && output$place[last] == place) {
    output$content[last] <<- paste0(output$content[last], content)
  } else {
    output <<- Map(c, output, list(place, is_text, content))
    last <- last + 1
  }
  if (is_text) {
    size <- nchar(output$content[last])
    output$content[last] <<- substring(output$content[last], size - MOST_TEXT + 1, size)
  }
  after <- function(sizes) sum(sizes) - cumsum(sizes)
  text_after <- after(output$is_text * (nchar(output$content, "bytes") + PLACE_COST))
  is_kept <- ifelse(output$is_text, text_after < MOST_TEXT, after(!output$is_text) < MOST_SHOWN)
  if (!all(is_kept)) output <<- lapply(output, `[`, is_kept)
}

compose <- function(text) {
  text <- iconv(paste(text, collapse = ""), "UTF-8", "UTF-8", sub = "?")
  if (nzchar(text)) add_output(text, is_text = TRUE)
}

show_value <- function(x) {
  if (is.character(x) && is.null(dim(x)) && is.null(names(x))) return(compose(paste0(x, "\n")))
  value <- recorded(x)
  if (value != "null") add_output(value, is_text = FALSE)
}

record_model <- function(fit) {
  if (length(models) < MOST_MODELS && inherits(fit, "lm")) {
    models <<- c(models, tryCatch(as_model(fit, place = quoted(students_line())), error = function(e) NULL))
  }
}

# Inside capture.output(), the student wants the text itself.
is_captured <- function() sink.number() > 0 && summary(stdout())$class == "textConnection"

record_print <- function(x, ...) {
  methods <- paste0("print.", class(x))
  is_students <- any(vapply(methods, exists, NA, envir = globalenv(), inherits = FALSE))
  if (is_captured() || is_students) {
    do.call(print, list(x, ...), quote = TRUE, envir = globalenv())
  } else {
    show_value(x)
    if (job$draws) draw(x)
  }
  invisible(x)
}

is_screen <- function(to) identical(to, "") || identical(to, stdout()) || identical(to, stderr())

record_cat <- function(..., file = "") {
  if (is_captured() || !is_screen(file)) return(cat(..., file = file))
  buffer <- rawConnection(raw(), "w")
  on.exit(close(buffer))
  cat(..., file = buffer)
  compose(rawToChar(rawConnectionValue(buffer)))
  invisible()
}

record_lines <- function(text, con = stdout(), sep = "\n", ...) {
  if (is_screen(con)) record_cat(paste0(text, sep), sep = "") else writeLines(text, con, sep, ...)
}

# R's own write(), which then finds our cat().
record_write <- write
environment(record_write) <- list2env(list(cat = record_cat), parent = baseenv())

record_message <- function(..., domain = NULL, appendLF = TRUE) {
  record_cat(.makeMessage(..., appendLF = appendLF))
}

# For kable() and others that lay an object out.
record_table <- function(x, ...) {
  show_value(x)
  invisible(structure("", class = "knitr_kable"))
}

take_output <- function() {
  values <- ifelse(output$is_text, quoted(output$content), output$content)
  pieces <- sprintf('{"place":%s,"value":%s}', quoted(output$place), values)
  taken <- c(output = json_array(pieces), models = json_array(models), errors = json_texts(errors))
  output <<- NO_OUTPUT
  models <<- errors <<- character()
  taken
}

take_assigned <- function() {
  before <- globals
  globals <<- as.list(globalenv(), sorted = TRUE)
  is_changed <- function(name) !identical(globals[[name]], before[[name]])
  json_object(vapply(globals[Filter(is_changed, names(globals))], recorded, ""))
}
