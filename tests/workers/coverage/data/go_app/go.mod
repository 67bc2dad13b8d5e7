module site

go 1.20
