# The grader's requests, and the time limits. They come and go as python_harness/session.py says,
# except that a request is written in R.

MOST_STUCK <- 3  # endless loops at the top level, before we stop trying
job <- NULL
syntax_errors <- character()
stuck <- character()
statements <- list()  # of a document, those that knitr has handed over so far
is_script <- FALSE  # and not a file that is loaded for its function
is_over <- FALSE  # whether the code has ended itself
steps <- character()
target <- NULL  # the function that the task names

receive <- function() {
  channel <- file("/dev/fd/4", "rb", raw = TRUE)
  on.exit(close(channel))
  eval(parse(text = readLines(channel, 1, encoding = "UTF-8"), keep.source = FALSE, encoding = "UTF-8"))
}

# Each field is JSON already.
send <- function(fields = character()) {
  force(fields)  # the student's code may close every connection
  channel <- file("/dev/fd/3", "a", raw = TRUE)
  writeLines(json_object(fields), channel, useBytes = TRUE)
  close(channel)
}

note <- function(place, message) {
  if (grepl("reached (CPU|elapsed) time limit", message)) message <- "timed out"
  package <- regmatches(message, regexec("there is no package called .([[:alnum:].]+)", message))
  if (!is_dispensable(package[[1]][2])) errors <<- union(errors, substr(paste0(place, ": ", message), 1, 300))
  structure(list(message), class = "failure")
}

# The action's result, or a failure.
attempt <- function(action, place, seconds = job$seconds) {
  running <<- place
  sought <<- NULL
  on.exit(setTimeLimit())
  tryCatch(
    withCallingHandlers(
      { setTimeLimit(cpu = seconds, elapsed = job$clock_seconds); action },
      warning = function(w) {  # require() only warns
        if (grepl("there is no package", conditionMessage(w))) note(place, conditionMessage(w))
        tryInvokeRestart("muffleWarning")
      },
      message = function(m) tryInvokeRestart("muffleMessage"),
      error = function(e) place <<- students_line()  # the calls are gone once it is caught
    ),
    quit = function(e) note(place, "quit"),
    error = function(e) { setTimeLimit(); note(place, naming_missing_file(conditionMessage(e))) }
  )
}

failed <- function(outcome, how) inherits(outcome, "failure") && outcome[[1]] == how

execute <- function(statement) {
  result <- withVisible(eval(statement$code, globalenv()))
  if (result$visible) record_print(result$value)
  NULL
}

add_step <- function(statement) {
  if (!is_script) return()
  about <- c(place = quoted(statement$place), code = quoted(statement$source))
  steps <<- c(steps, json_object(c(about, assigned = take_assigned(), take_output())))
}

# One at a time, so that one that fails costs only itself.
run_statements <- function(some) {
  if (job$is_markdown) statements <<- c(statements, some)
  for (statement in some) {
    key <- paste(statement$place, statement$source)
    if (is_over || key %in% stuck || length(stuck) >= MOST_STUCK) next
    keep_in_front()
    if (!job$is_markdown && cell_of(statement$place) != cell_of(running)) end_figures()
    outcome <- attempt(with_compiler(execute(statement)), statement$place)
    add_step(statement)
    note_figures(statement$place)
    if (failed(outcome, "timed out")) {
      stuck <<- c(stuck, key)
      send()  # a sign of life
    }
    if (failed(outcome, "quit") && is_script) is_over <<- TRUE
  }
}

# The instructor's code. What it defines leaves the workspace, where it would pass for the student's.
run_setup <- function(setup) {
  if (is.null(setup)) return()
  students <- take_workspace()
  code <- attempt(parse(text = setup$code, keep.source = TRUE), setup$name)
  for (i in seq_along(code)) {
    if (length(errors)) break
    place <- place_of(setup$name, attr(code, "srcref")[[i]][1])
    attempt(eval(code[[i]], globalenv()), place, job$setup_seconds)
  }
  if (length(errors)) send(c(setup_errors = json_texts(errors)))
  take_figures()  # they are not the student's
  provide(take_workspace())
  list2env(students, globalenv())
}

take_workspace <- function() {
  objects <- as.list(globalenv())
  rm(list = names(objects), envir = globalenv())
  objects
}

# Put a data set in place, and record from here on.
supply <- function(run) {
  supply_files(run)
  run_setup(run$setup)
  start_recording()
  steps <<- character()
}

load_file <- function(run, as_script) {
  reset_folder()
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  detach_data()
  attach_stand_ins(lapply(run$variables, argument), as_script)
  supply(run)
  is_script <<- as_script
  is_over <<- FALSE
  if (job$is_markdown) {
    statements <<- list()
    run_document(lines_of(job$cells[[1]][[2]]))
  } else {
    run_statements(statements)
  }
  while (sink.number() > 0) sink()
  grDevices::graphics.off()
}

# The student's loops run as fast here as at home.
with_compiler <- function(action) {
  compiler::enableJIT(3)
  on.exit(compiler::enableJIT(0))
  action
}

# Which of a document's code counts is known only once it has run.
about_code <- function() {
  c(names = json_texts(names_used(statements)), syntax_errors = json_texts(syntax_errors))
}

# A last step holds whatever no statement has taken.
run_record <- function(place = "") {
  last <- json_object(c(place = quoted(place), take_output()))
  c(steps = json_array(c(steps, last)), opened = json_flag(is_data_opened()), figures = take_figures())
}

read_code <- function() {
  take_over_paths()
  take_over_packages()
  options(device = open_device, width = 200)
  if (job$is_markdown && !requireNamespace("knitr", quietly = TRUE)) return(c(steps = "[]", lacking = "true"))
  if (job$is_markdown) take_over_knitr() else statements <<- parse_cells(job$cells)
  c(steps = "[]", about_code())
}

run_script <- function(run) {
  load_file(run, as_script = TRUE)
  c(run_record(), if (job$is_markdown) about_code())
}

load_function <- function(run) {
  load_file(run, as_script = FALSE)
  target <<- attempt(find_function(run$`function`), run$`function`)
  c(run_record(), if (job$is_markdown) about_code(), found = json_flag(is.function(target)))
}

call_function <- function(run) {
  supply(run)
  name <- run$`function`
  arguments <- lapply(run$arguments, argument)
  outcome <- attempt(with_compiler(do.call(target, arguments, envir = globalenv())), name)
  if (job$draws) attempt(draw(outcome), name)
  note_figures(name)
  c(run_record(name), value = if (inherits(outcome, "failure")) "null" else plain_result(outcome))
}

main <- function() {
  send()  # a greeting
  job <<- receive()
  send(read_code())
  repeat {
    run <- receive()
    send(get(run$action)(run))
  }
}
