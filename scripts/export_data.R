# Writes the data sets in fixtures/data from R's own packages. fixtures/README.md gives the credits.
# Run from the project's root:  Rscript scripts/export_data.R

series <- function(x) data.frame(time = as.numeric(time(x)), value = as.numeric(x))
tables <- c(
  mget(c("airquality", "anscombe", "cars", "ChickWeight", "faithful", "iris", "LifeCycleSavings",
         "longley", "mtcars", "npk", "PlantGrowth", "stackloss", "swiss", "ToothGrowth", "trees",
         "warpbreaks", "women"), as.environment("package:datasets")),
  list(Davis = carData::Davis, Duncan = carData::Duncan, Prestige = carData::Prestige,
       UN = carData::UN[c("region", "group", "fertility", "ppgdp", "infantMortality")]),
  lapply(list(LakeHuron = LakeHuron, lh = lh, Nile = Nile, presidents = presidents), series)
)
for (name in names(tables)) {
  write.csv(tables[[name]], file.path("fixtures", "data", paste0(name, ".csv")), row.names = FALSE)
}
