# R Markdown and Quarto. knitr decides what code each chunk stands for and whether it runs, and its
# evaluate hook hands that code to us.
#
# knitr stops at a document's first fault and tells its hooks no line numbers, so it is given one
# chunk at a time, as a child document. Children share their options and their labels.

SENTENCE_END <- "[.!?]\\s+|\n\\s*\n|\n(?=\\s*([-*+#|]|\\d+[.)]) )"
is_rehearsal <- FALSE
real_knit_child <- NULL

take_over_knitr <- function() {
  options(knitr.duplicate.label = "allow")
  real_knit_child <<- knitr::knit_child
  replace_function("knit_child", asNamespace("knitr"), function(input, ..., text = NULL, options = NULL) {
    name <- if (is.null(text)) basename(input) else running
    if (is.null(text)) text <- readLines(input, warn = FALSE)
    if (!is_rehearsal) knit_lines(lines_of(paste(text, collapse = "\n")), name, options)
    ""
  })
}

run_document <- function(lines) {
  for (settings in list(knitr::opts_chunk, knitr::opts_hooks, knitr::knit_hooks, knitr::knit_code)) {
    settings$restore()
  }
  knitr::render_markdown()
  knitr::pat_md()
  knitr::opts_knit$set(output.dir = folder, out.format = "markdown", progress = FALSE, global.device = TRUE)
  knitr::opts_hooks$set(engine = function(options) {
    if (tolower(options$engine) != "r") options$code <- character()
    utils::modifyList(options, list(engine = "R", cache = FALSE, tidy = FALSE, fig.keep = "none", dev = "pdf"))
  })
  if (any(startsWith(lines, "params:"))) {
    attempt(provide(list(params = lapply(knitr::knit_params(lines), `[[`, "value"))), "line 1")
  }
  knit_lines(lines)
}

# `file` is empty for the main document. `options` are those that a child inherits.
knit_lines <- function(lines, file = "", options = NULL) {
  lines <- gsub("(?<!`)`\\{r\\} ", "`r ", lines, perl = TRUE)  # Quarto's inline code, and its children
  lines <- sub("^\\{\\{< *include +\"?([^\"]*?)\"? *>\\}\\}", "`r knitr::knit_child(\"\\1\")`", lines, perl = TRUE)
  pieces <- split(seq_along(lines), piece_numbers(lines))
  is_chunk <- function(numbers) grepl(knitr::all_patterns$md$chunk.begin, lines[numbers[1]])
  knit <- function(numbers, evaluate) {
    knitr::knit_hooks$set(evaluate = function(code, ...) { evaluate(code); list() })
    # A chunk with no code of its own stands for what read_chunk() has put under its label.
    is_idle <- grepl("^\\s*(#(?!\\|).*)?$", lines[numbers], perl = TRUE)
    if (sum(!is_idle) <= 2) numbers <- numbers[!is_idle]
    # knitr does not note the length of a fence that is on the first line.
    real_knit_child(text = c("", lines[numbers]), options = options, envir = globalenv(), quiet = TRUE)
  }
  # A chunk may refer to a later one, which knitr must have seen.
  if (any(grepl("<<.+>>|ref.label", lines))) {
    is_rehearsal <<- TRUE
    for (numbers in Filter(is_chunk, pieces)) try(knit(numbers, do_nothing), silent = TRUE)
    is_rehearsal <<- FALSE
  }
  for (numbers in pieces) {
    if (is_over) break
    if (!is_chunk(numbers)) {
      run_statements(inline_statements(lines[numbers], file, numbers))
      next
    }
    header <- statement(NULL, place_of(file, numbers[1]), lines[numbers[1]])
    outcome <- attempt(place = header$place, knit(numbers, function(code) {
      code <- lines_of(paste(code, collapse = "\n"))
      end_figures()
      run_statements(parse_lines(code, file, numbers[positions(code, lines[numbers])]))
    }))
    if (inherits(outcome, "failure")) add_step(header)
  }
}

# Which chunk, or stretch of prose, each line is in. A longer fence can quote a chunk.
piece_numbers <- function(lines) {
  begins <- grepl(knitr::all_patterns$md$chunk.begin, lines)
  ends <- grepl(knitr::all_patterns$md$chunk.end, lines)
  fences <- nchar(sub("^[^`]*(`*).*", "\\1", lines))
  is_first <- logical(length(lines) + 1)
  open <- 0
  for (i in which(begins | ends)) {
    if (fences[i] < open || (ends[i] && !open)) next
    is_first[i + ends[i]] <- TRUE
    open <- if (begins[i]) fences[i] else 0
  }
  cumsum(is_first)[seq_along(lines)]
}

# Where each line of code stands in its chunk. Code from elsewhere has the line that brought it in.
positions <- function(code, chunk) {
  bare <- function(lines) trimws(lines, whitespace = "[\t >]")
  chunk <- bare(chunk)
  at <- 1L
  vapply(bare(code), FUN.VALUE = 1L, USE.NAMES = FALSE, function(line) {
    is_ahead <- seq_along(chunk) > at
    found <- which(is_ahead & chunk == line & nzchar(line))
    if (length(found)) at <<- found[1] else c(which(is_ahead & startsWith(chunk, "<<")), at)[1]
  })
}

# Each sentence with inline code becomes a statement that prints it.
inline_statements <- function(lines, file, numbers) {
  text <- paste(lines, collapse = "\n")
  found <- gregexpr(knitr::all_patterns$md$inline.code, text, perl = TRUE)[[1]]
  if (found[1] < 0) return(list())
  from <- as.vector(found)
  to <- from + attr(found, "match.length") - 1
  breaks <- gregexpr(SENTENCE_END, text, perl = TRUE)[[1]]
  breaks <- Filter(function(at) at > 0 && !any(from <= at & at <= to), as.vector(breaks))
  breaks <- c(0, breaks, nchar(text))
  sentences <- split(seq_along(from), findInterval(from - 1, breaks))
  unname(Map(as.integer(names(sentences)), sentences, f = function(number, inside) {
    start <- breaks[number] + 1
    end <- breaks[number + 1]
    words <- gsub("\n", " ", substring(text, c(start, to[inside] + 1), c(from[inside] - 1, end)))
    values <- lapply(substring(text, from[inside] + 3, to[inside] - 1), inline_code)
    parts <- c(rbind(as.list(words), c(values, "\n")))
    place <- place_of(file, numbers[length(lines_of(substring(text, 1, from[inside[1]])))])
    sentence <- gsub("#", "", substring(text, start, end))  # in prose it starts no comment
    statement(as.call(c(record_cat, parts, sep = "")), place, trimws(sentence))
  }))
}

inline_code <- function(code) {
  code <- tryCatch(str2lang(paste0("{", code, "\n}")), error = function(e) call("stop", "syntax error"))
  as.call(list(inline_text, code))
}

inline_text <- function(value) {
  if (!withVisible(value)$visible) return("")
  if (is.atomic(value)) paste(value, collapse = ", ") else record_table(value)
}
