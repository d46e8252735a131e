# The working folder, and the paths that lead to the course's files.
#
# One rule is applied wherever a file is read: a path or URL that leads nowhere means the course's
# file of that name. python_harness/folder.py has the same rule.

folder <- file.path(getwd(), "slr-work")
supplied <- list()  # the run whose files are in the folder
is_data_located <- FALSE
sought <- NULL  # the last path that this statement tried to read and that led nowhere
really_exists <- file.exists

# Start empty, because a copy that the last run saved would hold the last run's data.
reset_folder <- function() {
  unlink(folder, recursive = TRUE)
  dir.create(folder, showWarnings = FALSE)
  setwd(folder)
  supplied <<- list()
  for (name in names(job$modules)) {
    dir.create(dirname(name), showWarnings = FALSE, recursive = TRUE)
    try(writeLines(job$modules[[name]], name), silent = TRUE)
  }
}

supply_files <- function(run) {
  paths <- file.path(folder, names(run$files))
  file.copy(unlist(run$files), paths, overwrite = TRUE, copy.mode = FALSE)
  Sys.setFileTime(paths, .POSIXct(0))
  supplied <<- run
  is_data_located <<- FALSE
}

# The time of access tells of readers written in C, which do not pass our way.
is_data_opened <- function() {
  times <- file.info(file.path(folder, unlist(supplied$data)), extra_cols = FALSE)$atime
  is_data_located || !isTRUE(all(as.numeric(times) == 0))
}

is_url <- function(path) grepl("^(https?|ftp)://", path, ignore.case = TRUE)

file_name <- function(path) {
  sub(".*[/\\\\]", "", if (is_url(path)) utils::URLdecode(sub("[?#].*", "", path)) else path)
}

plain_name <- function(path) gsub("\\([0-9]+\\)|[ _-]", "", tolower(file_name(path)))

# R says only that it cannot open the connection, and each package has words of its own.
naming_missing_file <- function(message) {
  if (is.null(sought)) return(message)
  name <- file_name(sought)
  is_about <- grepl("cannot open|resolve host", message) || grepl(name, message, fixed = TRUE)
  if (is_about && nzchar(name)) paste("the file", name, "is missing") else message
}

leads_nowhere <- function(path) {
  is_path <- is.character(path) && length(path) == 1 && !is.na(path) && !grepl("\n", path)
  is_path && nzchar(path) && !really_exists(path)
}

# The file that a path means, which is itself unless it leads nowhere.
locate <- function(path) {
  if (!length(supplied) || !leads_nowhere(path)) return(path)
  wanted <- plain_name(path)
  known <- c(names(supplied$files), names(job$modules))
  alike <- known[vapply(known, plain_name, "") == wanted]
  name <- c(alike, unlist(supplied$by_suffix[sub(".*\\.", ".", wanted)]))
  if (length(name)) file.path(folder, name[[1]]) else path
}

to_read <- function(path) {
  path <- locate(path)
  if (leads_nowhere(path)) sought <<- path
  if (is.character(path) && any(path %in% c(supplied$data, file.path(folder, supplied$data)))) {
    is_data_located <<- TRUE
  }
  path
}

url_to_read <- function(address) {
  path <- to_read(address)
  if (identical(path, address)) address else paste0("file://", path)
}

download <- function(url, destfile, ...) {
  path <- to_read(url)
  if (!really_exists(path)) stop("cannot open URL '", url, "'")
  # Where the destination's folder is missing, the file is found by its name when it is read.
  if (dir.exists(dirname(destfile))) writeBin(readBin(path, "raw", file.size(path)), destfile)
  invisible(0L)
}

replace_function <- function(name, namespace, replacement) {
  unlockBinding(name, namespace)
  assign(name, replacement, envir = namespace)
  lockBinding(name, namespace)
}

# Have a package's function do one thing before its own work.
begin_with <- function(name, namespace, action) {
  changed <- get(name, namespace)
  body(changed) <- call("{", action, body(changed))
  replace_function(name, namespace, changed)
}

when_loaded <- function(package, action) {
  if (isNamespaceLoaded(package)) action(asNamespace(package))
  setHook(packageEvent(package, "onLoad"), function(...) action(asNamespace(package)))
}

take_over_paths <- function() {
  # read.table(), scan(), load(), source() and the rest of R's own come down to these.
  on_reading <- bquote(if (!grepl("[wa]", open)) description <- .(to_read)(description))
  for (name in c("file", "gzfile")) begin_with(name, baseenv(), on_reading)
  begin_with("url", baseenv(), bquote(description <- .(url_to_read)(description)))

  # These packages open files in C.
  for (package in c("readr", "vroom", "data.table", "readxl", "haven", "foreign", "openxlsx")) {
    when_loaded(package, function(namespace) {
      for (name in grep("^(read[._]|fread$|vroom$)", getNamespaceExports(namespace), value = TRUE)) {
        reader <- get0(name, namespace, mode = "function", inherits = FALSE)
        paths <- intersect(names(formals(args(reader))), c("file", "input", "path", "xlsxFile"))
        for (path in lapply(paths, as.name)) {
          begin_with(name, namespace, bquote(if (!missing(.(path))) .(path) <- .(to_read)(.(path))))
        }
      }
    })
  }
}
