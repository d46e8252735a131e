# The tasks, their runs and their time limits.

MOST_STUCK <- 3  # endless loops at the top level, before we stop trying
MOST_ERRORS <- 20
errors <- character()
syntax_errors <- character()
stuck <- character()
statements <- list()  # of a document, those that knitr has handed over so far
is_script <- FALSE  # and not a file that is loaded for its function
is_over <- FALSE  # whether the code has ended itself
steps <- character()
finished <- list()  # runs of a script, which tasks often share

# Each field is JSON already.
send <- function(kind, ...) {
  channel <- file("/dev/fd/3", "a", raw = TRUE)
  writeLines(json_object(c(kind = quoted(kind), ...)), channel, useBytes = TRUE)
  close(channel)
}

note <- function(place, message) {
  if (grepl("reached (CPU|elapsed) time limit", message)) message <- "timed out"
  package <- regmatches(message, regexec("there is no package called .([[:alnum:].]+)", message))
  noted <- if (!is_dispensable(package[[1]][2])) substr(paste0(place, ": ", message), 1, 300)
  errors <<- utils::head(c(errors, noted), MOST_ERRORS)
  structure(list(message, noted = noted), class = "failure")
}

error_of <- function(outcome) {
  if (inherits(outcome, "failure") && length(outcome$noted)) quoted(outcome$noted) else "null"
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

add_step <- function(statement, outcome) {
  if (!is_script) return()
  about <- c(statement$description, uses = json_texts(uses_of(statement)), error = error_of(outcome))
  steps <<- c(steps, json_object(c(about, assigned = take_assigned(), take_output())))
}

# One at a time, so that one that fails costs only itself.
run_statements <- function(some) {
  if (job$is_markdown) statements <<- c(statements, some)
  for (statement in some) {
    key <- paste(statement$description, collapse = "")
    if (is_over || key %in% stuck || length(stuck) >= MOST_STUCK) next
    keep_in_front()
    if (!job$is_markdown && cell_of(statement$place) != cell_of(running)) end_figures()
    outcome <- attempt(with_compiler(execute(statement)), statement$place)
    add_step(statement, outcome)
    note_figures(statement$place)
    if (failed(outcome, "timed out")) {
      stuck <<- c(stuck, key)
      send("alive")
    }
    if (failed(outcome, "quit") && is_script) is_over <<- TRUE
  }
}

# The instructor's code. What it defines leaves the workspace, where it would pass for the student's.
run_setup <- function(setup) {
  if (is.null(setup)) return()
  students <- take_workspace()
  before <- errors
  errors <<- character()
  code <- attempt(parse(text = setup$code, keep.source = TRUE), setup$name)
  for (i in seq_along(code)) {
    if (length(errors)) break
    place <- place_of(setup$name, attr(code, "srcref")[[i]][1])
    attempt(eval(code[[i]], globalenv()), place, job$setup_seconds)
  }
  if (length(errors)) send("setup", errors = json_texts(errors))
  errors <<- before
  take_figures()  # they are not the student's
  provide(take_workspace())
  list2env(students, globalenv())
}

take_workspace <- function() {
  objects <- as.list(globalenv())
  rm(list = names(objects), envir = globalenv())
  objects
}

# Gives the steps.
load_file <- function(run, as_script) {
  reset_folder(run)
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  detach_data()
  attach_stand_ins(lapply(run$variables, argument), as_script)
  run_setup(run$setup)
  start_recording()
  is_script <<- as_script
  is_over <<- FALSE
  steps <<- character()
  if (job$is_markdown) {
    statements <<- list()
    run_document(lines_of(job$cells[[1]][[2]]))
    send_source()
  } else {
    run_statements(statements)
  }
  while (sink.number() > 0) sink()
  grDevices::graphics.off()
  steps
}

# The student's loops run as fast here as at home.
with_compiler <- function(action) {
  compiler::enableJIT(3)
  on.exit(compiler::enableJIT(0))
  action
}

run_record <- function(steps, value = "null") {
  force(steps)
  opened <- json_flag(is_data_opened())
  c(steps = json_array(steps), value = value, errors = json_texts(errors), opened = opened, figures = take_figures())
}

run_script <- function(runs) {
  opened <- FALSE
  for (run in runs) {
    if (run$is_altered && !opened) return()  # it would only do the same again
    key <- deparse1(run, control = "all")
    if (is.null(finished[[key]])) {
      errors <<- character()
      record <- run_record(load_file(run, as_script = TRUE))
      finished[[key]] <<- record
    }
    send("run", finished[[key]])
    opened <- opened || finished[[key]][["opened"]] == "true"
  }
}

run_function <- function(name, runs) {
  load_file(runs[[1]], as_script = FALSE)
  take_figures()  # the script has a run of its own
  target <- attempt(find_function(name), name)
  send("loaded", errors = json_texts(errors), found = json_flag(is.function(target)))
  if (!is.function(target)) return()
  for (run in runs) {
    errors <<- character()
    supply(run)
    run_setup(run$setup)
    start_recording()
    arguments <- lapply(run$arguments, argument)
    outcome <- attempt(with_compiler(do.call(target, arguments, envir = globalenv())), name)
    if (job$draws) attempt(draw(outcome), name)
    note_figures(name)
    step <- c(place = quoted(name), code = quoted(""), uses = "[]", literals = "[]", assigned = "{}")
    value <- if (inherits(outcome, "failure")) "null" else plain_result(outcome)
    send("run", run_record(json_object(c(step, take_output(), error = error_of(outcome))), value))
    if (failed(outcome, "timed out")) return()
  }
}

# Which of a document's code counts is known only once it has run.
send_source <- function() {
  used <- names_used(statements)
  errors <- syntax_errors
  for (name in names(job$modules)[basename(as.character(names(job$modules))) %in% basename(used)]) {
    used <- c(used, names_used(parse_lines(lines_of(job$modules[[name]]))))
  }
  syntax_errors <<- errors  # those of other files are reported if they are loaded
  send("source", names = json_texts(used), errors = json_texts(errors))
}

main <- function() {
  send("ready")
  take_over_paths()
  take_over_packages()
  if (job$is_markdown && !requireNamespace("knitr", quietly = TRUE)) return(send("lacking"))
  if (job$is_markdown) take_over_knitr() else statements <<- parse_cells(job$cells)
  send_source()
  options(device = open_device, width = 200)
  for (task in job$tasks) {
    errors <<- character()
    if (is.null(task$`function`)) run_script(task$runs) else run_function(task$`function`, task$runs)
    send("done")
  }
  Sys.sleep(5)  # until we are ended, so that our children can still be traced to us
}
