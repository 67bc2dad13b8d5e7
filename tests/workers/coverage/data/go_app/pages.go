package main

func page(name string) string {
	if name == "first" { // first
		return "FIRST"
	}
	if name == "second" { // second
		panic(name)
	}
	return "home" // home
}
