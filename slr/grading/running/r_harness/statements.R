# From cells of code to top-level statements, and the names used in them.

place_of <- function(cell, line) sub("^, ", "", paste0(cell, ", line ", line))
cell_of <- function(place) sub("line [0-9]+$", "", place)

# Where a piece of parsed code stands in the student's file.
place_in_source <- function(reference) {
  origin <- attr(reference, "srcfile")
  if (!is.null(origin$numbers)) place_of(origin$cell, origin$numbers[reference[1]])
}

# `numbers` are those of the lines in the student's file.
parse_lines <- function(lines, cell = "", numbers = seq_along(lines)) {
  origin <- srcfilecopy("<text>", lines)
  origin$cell <- cell
  origin$numbers <- numbers
  code <- tryCatch(parse(text = lines, srcfile = origin, keep.source = TRUE), error = identity)
  if (inherits(code, "error")) {
    note_syntax_error(code, cell, numbers)
    runnable <- runnable_lines(lines)
    return(if (identical(runnable, lines)) list() else parse_lines(runnable, cell, numbers))
  }
  Map(code, attr(code, "srcref"), f = function(code, reference) {
    statement(code, place_in_source(reference), as.character(reference))
  })
}

note_syntax_error <- function(error, cell, numbers) {
  message <- sub("\n.*", "", conditionMessage(error))
  line <- regmatches(message, regexec("(<text>:|<input>:|line )([0-9]+)", message))[[1]][3]
  line <- numbers[min(as.integer(line), length(numbers), na.rm = TRUE)]
  noted <- paste0(place_of(cell, line), ": syntax error: ", sub("^<text>:[0-9:]+ ", "", message))
  syntax_errors <<- union(syntax_errors, substr(noted, 1, 300))
}

# R is written to be run a line at a time, so a line that starts no statement costs only itself.
# Of a session pasted from the console, the code is what follows the prompts.
runnable_lines <- function(lines) {
  if (any(startsWith(lines, "> ")) && !any(grepl("^[\\w.]+ *<-", lines, perl = TRUE))) {
    lines <- ifelse(grepl("^[>+] ", lines), substring(lines, 3), "")
  }
  start <- 1
  while (start <= length(lines)) {
    end <- end_of_statement(lines, start)
    if (is.na(end)) lines[start] <- ""
    start <- max(start, end, na.rm = TRUE) + 1
  }
  lines
}

end_of_statement <- function(lines, start) {
  for (end in start:length(lines)) {
    code <- tryCatch(parse(text = lines[start:end], keep.source = FALSE), error = conditionMessage)
    if (is.expression(code)) return(end)
    if (!grepl("unexpected (end of input|INCOMPLETE_STRING)", code)) break
  }
  NA
}

parse_cells <- function(cells) {
  parse_cell <- function(cell) parse_lines(lines_of(cell[[2]]), cell[[1]])
  unlist(lapply(cells, parse_cell), recursive = FALSE)
}

lines_of <- function(text) strsplit(paste0(text, "\n"), "\n", fixed = TRUE)[[1]]

statement <- function(code, place, source) {
  list(code = code, place = place, source = paste(source, collapse = "\n"))
}

head_of <- function(code) if (is.name(code[[1]])) as.character(code[[1]]) else ""

# The parts of a call, without the empty ones in x[, 1].
parts_of <- function(code) {
  parts <- as.list(code)
  parts[!vapply(parts, identical, NA, quote(expr = ))]
}

# The functions called or passed on, as in lapply(formulas, lm), and the packages loaded, less what
# the student defined.
names_used <- function(statements) {
  called <- passed <- own <- variables <- character()
  walk <- function(e, is_code = TRUE) {
    head <- if (is.call(e)) head_of(e) else ""  # or else it is a function's list of arguments
    parts <- parts_of(e)
    called <<- c(called, head, names_in_text(head, parts))
    if (head %in% c("::", ":::")) called <<- c(called, paste0(e[[2]], "::", e[[3]]))
    variables <<- c(variables, names(e))
    if (head %in% c("<-", "<<-", "=", "for") && is.name(e[[2]])) {
      variables <<- c(variables, as.character(e[[2]]))
      if (is.call(e[[3]]) && head_of(e[[3]]) == "function") own <<- c(own, as.character(e[[2]]))
    }
    # A formula, a field, a call for help and geom_smooth(method = lm) give the student no function.
    is_code <- is_code && !head %in% c("~", "?", "help", "args", "example")
    values <- if (head %in% c("$", "@")) parts[2] else parts[setdiff(seq_along(parts), which(names(parts) == "method"))]
    if (is_code) passed <<- c(passed, vapply(Filter(is.name, values), as.character, ""))
    for (part in parts) if (is.call(part) || (is.pairlist(part) && length(part))) walk(part, is_code)
  }
  for (statement in statements) if (is.call(statement$code)) walk(statement$code)
  # A rule against lm covers lm.fit, but should not cover a column that is called fitted.lm.
  is_function <- function(name) !grepl(".", name, fixed = TRUE) || exists(name, asNamespace("stats"), inherits = FALSE)
  setdiff(c(called, Filter(is_function, setdiff(passed, variables))), own)
}

# What a call names without calling it: a package, a file, or a function as in sapply(x, "lm").
names_in_text <- function(head, parts) {
  by_name <- c("library", "require", "requireNamespace", "get", "get0", "getFunction", "source")
  if (head %in% by_name && length(parts) > 1) return(as.character(parts[[2]])[1])
  callee <- if (nzchar(head)) get0(head, baseenv(), mode = "function", inherits = FALSE)
  if (any(c("FUN", "f", "what") %in% names(if (!is.null(callee)) formals(callee)))) unlist(Filter(is.character, parts))
}
