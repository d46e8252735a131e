# Starts the harness in the student's own process. python_harness/__init__.py lists its parts.
# It lives in an environment of its own, out of reach of rm(list = ls()) and of the student's names.
local(envir = new.env(parent = baseenv()), {
  compiler::enableJIT(0)  # compiling the harness takes longer than running it
  getGeneric <- methods::getGeneric  # R looks for it here when `$` or dim() meets an S4 object
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  parts <- list.files(dirname(gsub("~+~", " ", script, fixed = TRUE)), full.names = TRUE)
  for (part in parts[basename(parts) != "start.R"]) sys.source(part, environment())
  main()
})
