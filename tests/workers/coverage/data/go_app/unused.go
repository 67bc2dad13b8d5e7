package main

func unused() {
	println(1)
	println(2)
}
