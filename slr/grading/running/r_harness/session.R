# The tasks, their runs and their time limits.

MOST_STUCK <- 3  # endless loops at the top level, before we stop trying
MOST_ERRORS <- 20
errors <- character()
stuck <- integer()
statements <- list()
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
attempt <- function(action, place) {
  running <<- place
  on.exit(setTimeLimit())
  tryCatch(
    withCallingHandlers(
      { setTimeLimit(cpu = job$seconds, elapsed = job$clock_seconds); action },
      warning = function(w) {  # require() only warns
        if (grepl("there is no package", conditionMessage(w))) note(place, conditionMessage(w))
        tryInvokeRestart("muffleWarning")
      },
      message = function(m) tryInvokeRestart("muffleMessage"),
      error = function(e) place <<- students_line()  # the calls are gone once it is caught
    ),
    quit = function(e) note(place, "quit"),
    error = function(e) { setTimeLimit(); note(place, conditionMessage(e)) }
  )
}

failed <- function(outcome, how) inherits(outcome, "failure") && outcome[[1]] == how

execute <- function(statement) {
  if (!isTRUE(statement$when) && !is_evaluated(statement$when, globalenv())) return()
  result <- withVisible(eval(statement$code, globalenv()))
  if (result$visible) record_print(result$value)
  NULL
}

# Run the file a statement at a time, so that one that fails costs only itself. Gives the steps.
load_file <- function(run, is_script) {
  reset_folder(run)
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  detach_data()
  attach_stand_ins(lapply(run$variables, argument), is_script)
  start_recording()
  steps <- character()
  for (i in setdiff(seq_along(statements), stuck)) {
    if (length(stuck) >= MOST_STUCK) break
    statement <- statements[[i]]
    keep_print_in_front()
    outcome <- attempt(with_compiler(execute(statement)), statement$place)
    if (is_script) {
      uses <- json_texts(uses_of(statement))
      step <- c(statement$description, uses = uses, assigned = take_assigned(), take_output())
      steps <- c(steps, json_object(c(step, error = error_of(outcome))))
    }
    if (failed(outcome, "timed out")) {
      stuck <<- c(stuck, i)
      send("alive")
    }
    if (failed(outcome, "quit") && is_script) break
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
  c(steps = json_array(steps), value = value, errors = json_texts(errors), opened = opened)
}

run_script <- function(runs) {
  opened <- FALSE
  for (run in runs) {
    if (run$is_altered && !opened) return()  # it would only do the same again
    key <- deparse1(run, control = "all")
    if (is.null(finished[[key]])) {
      errors <<- character()
      record <- run_record(load_file(run, is_script = TRUE))
      finished[[key]] <<- record
    }
    send("run", finished[[key]])
    opened <- opened || finished[[key]][["opened"]] == "true"
  }
}

run_function <- function(name, runs) {
  load_file(runs[[1]], is_script = FALSE)
  target <- attempt(find_function(name), name)
  send("loaded", errors = json_texts(errors), found = json_flag(is.function(target)))
  if (!is.function(target)) return()
  for (run in runs) {
    errors <<- character()
    supply(run)
    start_recording()
    arguments <- lapply(run$arguments, argument)
    outcome <- attempt(with_compiler(do.call(target, arguments, envir = globalenv())), name)
    step <- c(place = quoted(name), code = quoted(""), uses = "[]", literals = "[]", assigned = "{}")
    value <- if (inherits(outcome, "failure")) "null" else plain_result(outcome)
    send("run", run_record(json_object(c(step, take_output(), error = error_of(outcome))), value))
    if (failed(outcome, "timed out")) return()
  }
}

main <- function() {
  send("ready")
  take_over_paths()
  take_over_packages()
  if (job$is_markdown && !requireNamespace("knitr", quietly = TRUE)) return(send("lacking"))
  statements <<- if (job$is_markdown) parse_markdown(job$cells[[1]][[2]]) else parse_cells(job$cells)
  syntax <- errors
  used <- names_used(statements)
  for (name in names(job$modules)[basename(as.character(names(job$modules))) %in% basename(used)]) {
    used <- c(used, names_used(parse_lines(lines_of(job$modules[[name]]))))
  }
  send("source", names = json_texts(used), errors = json_texts(syntax))
  options(device = function(...) grDevices::pdf(NULL), width = 200)
  for (task in job$tasks) {
    errors <<- character()
    if (is.null(task$`function`)) run_script(task$runs) else run_function(task$`function`, task$runs)
    send("done")
  }
  Sys.sleep(5)  # until we are ended, so that our children can still be traced to us
}
