# Stand-ins for what a student's own computer had.

do_nothing <- function(...) invisible()
pass_on <- function(x, ...) invisible(x)
leave <- function(...) signalCondition(structure(list(), class = c("quit", "condition")))

# By package. Those of R's own packages are found ahead of the real ones, and the others replace
# the real ones, which library() would otherwise put in front.
stand_ins <- function() list(
  base = list(
    print = record_print, cat = record_cat, writeLines = record_lines, message = record_message,
    write = record_write, q = leave, quit = leave, setwd = function(dir) invisible(getwd()),
    file.choose = function(...) supplied$data[[1]],
    file.exists = function(...) really_exists(vapply(c(...), locate, "", USE.NAMES = FALSE))
  ),
  utils = list(
    install.packages = do_nothing, update.packages = do_nothing, View = do_nothing,
    choose.files = function(...) supplied$data[[1]],  # Windows only
    fix = do_nothing, edit = pass_on, help = do_nothing, `?` = do_nothing, download.file = download
  ),
  stats = list(printCoefmat = record_table),
  grDevices = c(
    list(windows = do_nothing, quartz = do_nothing, x11 = do_nothing, X11 = do_nothing),
    drawing_stand_ins()
  ),
  knitr = list(kable = record_table, knit_exit = function(...) is_over <<- job$is_markdown),
  kableExtra = list(kbl = record_table, kable_styling = pass_on, kable_classic = pass_on),
  pander = list(pander = record_table, pandoc.table = record_table, panderOptions = do_nothing),
  xtable = list(xtable = pass_on),
  stargazer = list(stargazer = function(x, ...) record_table(if (inherits(x, "lm")) summary(x) else x)),
  here = list(here = function(...) file.path(folder, ...), i_am = do_nothing),
  devtools = list(install_github = do_nothing),
  remotes = list(install_github = do_nothing)
)
R_OWN <- c("base", "utils", "stats", "grDevices")

# No answer depends on these, so a machine may lack them.
is_dispensable <- function(package) {
  drawing <- c("ggfortify", "ggpubr", "ggthemes", "GGally", "gridExtra", "cowplot", "patchwork")
  package %in% c(names(stand_ins()), drawing, "corrplot", "plotly", "rstudioapi")
}

take_over_packages <- function() {
  if (job$draws) when_loaded("ggplot2", function(package) replace_function("ggsave", package, draw_saved))
  # A wrapper would change the call and the frames that these look at. aov() calls lm().
  for (name in c("lm", "glm")) {
    begin_with(name, asNamespace("stats"), bquote(on.exit(.(record_model)(returnValue()))))
    replace_function(name, as.environment("package:stats"), get(name, asNamespace("stats")))
  }
  lapply(setdiff(names(stand_ins()), R_OWN), function(package) {
    when_loaded(package, function(namespace) {
      ours <- stand_ins()[[package]]
      for (name in intersect(names(ours), names(namespace))) {
        replace_function(name, namespace, ours[[name]])
      }
    })
  })
}

attach_stand_ins <- function(variables, as_script) {
  by_package <- stand_ins()
  from_package <- function(pkg, name) {
    pkg <- as.character(substitute(pkg))
    name <- as.character(substitute(name))
    ours <- by_package[[pkg]][[name]]
    if (is.null(ours)) getExportedValue(pkg, name) else ours
  }
  others <- list(`::` = from_package, sys.nframe = function() as.integer(!as_script))
  everything <- c(variables, others, unlist(unname(by_package)))
  attach(everything, name = "grader", warn.conflicts = FALSE)
  provided <<- list(print = record_print)
}

provided <- list()  # what no package may hide: our print(), and what the setup and `params` define
last_search <- NULL

# Just behind the workspace, out of reach of rm(list = ls()).
provide <- function(objects) {
  provided[names(objects)] <<- objects
  if (length(objects)) attach(objects, name = "grader", warn.conflicts = FALSE)
  last_search <<- search()
}

# A package may bring a print() with S4 methods, or a data set with the name of the course's.
keep_in_front <- function() {
  if (identical(search(), last_search)) return()
  is_hidden <- function(name) {
    holder <- Find(function(i) exists(name, i, inherits = FALSE), seq_along(search())[-1])
    !identical(search()[holder], "grader")
  }
  provide(provided[Filter(is_hidden, names(provided))])
}

# Data that the last run attached would hide this run's.
detach_data <- function() {
  for (name in grep("^(package:|\\.GlobalEnv$|Autoloads$)", search(), value = TRUE, invert = TRUE)) {
    detach(name, character.only = TRUE)
  }
}
