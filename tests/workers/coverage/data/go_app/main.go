package main

import (
	"net/http"
	"os"
)

func main() {
	http.HandleFunc("/", func(answer http.ResponseWriter, request *http.Request) {
		answer.Write([]byte(page(request.FormValue("page"))))
	})
	http.ListenAndServe("127.0.0.1:"+os.Args[1], nil)
}
