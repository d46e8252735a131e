# The figures that the code draws, if the job asks for them. Every device is then one of ours, which
# starts a PNG file with each page.

MOST_FIGURES <- 12
gallery <- tempfile("figures")
devices <- 0
drawn_at <- character()  # the place of each page, by its file

open_device <- function(...) {
  if (!job$draws) return(grDevices::pdf(NULL))
  dir.create(gallery, showWarnings = FALSE)
  devices <<- devices + 1
  grDevices::png(sprintf("%s/%05d-%%05d.png", gallery, devices), width = 800, height = 630, res = 90)
}

drawing_stand_ins <- function() {
  files <- c("png", "jpeg", "bmp", "tiff", "svg", "pdf", "cairo_pdf", "postscript")
  if (job$draws) sapply(files, function(name) open_device)
}

# ggplot2 and lattice draw only when a plot is printed.
draw <- function(x) {
  if (inherits(x, c("gg", "ggplot", "ggmultiplot", "trellis"))) print(x)
  else if (is.list(x) && !is.object(x)) for (item in x) if (is.object(item)) draw(item)
}

draw_saved <- function(filename, plot = ggplot2::last_plot(), ...) {
  force(plot)
  open_device()
  on.exit(grDevices::dev.off())
  if (inherits(plot, "grob")) grid::grid.draw(plot) else draw(plot)
  invisible(filename)
}

note_figures <- function(place) {
  if (job$draws) drawn_at[setdiff(list.files(gallery, full.names = TRUE), names(drawn_at))] <<- place
}

# Each chunk or cell has a device of its own, so par(mfrow = ) ends with it.
end_figures <- function() if (job$draws) grDevices::graphics.off()

take_figures <- function() {
  if (!job$draws) return("[]")
  end_figures()
  files <- as.character(names(drawn_at))
  files <- utils::head(files[!duplicated(tools::md5sum(files)) & really_exists(files)], MOST_FIGURES)
  figures <- vapply(files, FUN.VALUE = "", function(file) {
    hex <- paste(readBin(file, "raw", file.size(file)), collapse = "")
    json_object(c(place = quoted(drawn_at[[file]]), hex = quoted(hex)))
  })
  unlink(gallery, recursive = TRUE)
  drawn_at <<- character()
  json_array(figures)
}
