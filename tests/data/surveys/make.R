# Writes the R files here. formats.sas7bcat.gz was written by ReadStat: YESNO has 1 Yes and 2 No.
library(haven)

a <- c(1, 0, 1, 0, NA)
b <- c(0, 0, 1, 1, 1)
words <- c("no", "yes")
days <- as.Date("2021-01-01") + c(0, 1, 2, 5, 6)

plain <- data.frame(day = days, a = factor(words[a + 1], rev(words)), b = b > 0)[5:1, ]
timed <- data.frame(at = as.POSIXct(format(days), "Asia/Tokyo"), a = as.integer(a), b = words[b + 1])
timed$extra <- as.list(1:5)
labelled <- tibble::tibble(
  a = labelled_spss(c(1, 2, 1, 2, 9), c(Yes = 1, No = 2, Refused = 9), na_range = c(8, Inf)),
  b = labelled(c("u", "u", "v", "v", "v"), c(No = "u", Yes = "v"))
)
numbers <- cbind(a, b)
turned <- t(numbers > 0)
text <- ifelse(numbers > 0, "yes", "no")
model <- function(x) x

saveRDS(labelled, "labelled.rds")
save(plain, timed, numbers, turned, text, model, days, file = "workspace.RData")
