// Built into the app by go_build.py. It writes the coverage counters whenever the meter asks.

package http

import (
	"net"
	"os"
	"runtime/coverage"
)

func init() {
	address := os.Getenv("GUISWEEP_GO_COVERAGE")
	if address == "" {
		return
	}
	meter, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		request := make([]byte, 64)
		for {
			count, err := meter.Read(request)
			if err != nil {
				return
			}
			// This fails only until the program has started, and the next request makes up for it.
			_ = coverage.WriteCountersDir(os.Getenv("GOCOVERDIR"))
			_, _ = meter.Write(request[:count])
		}
	}()
}
