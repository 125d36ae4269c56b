// Package cores says how many cores long computations may share, and keeps short work from queueing behind them.
package cores

import (
	"os"
	"runtime"
)

// Count is the number of cores that the process may use. Size parallel work by it: after AddSpareThreads,
// runtime.GOMAXPROCS says more.
var Count = runtime.GOMAXPROCS(0)

const spareThreads = 2

// AddSpareThreads lets more goroutines run than there are cores, unless GOMAXPROCS is set. While readers or models
// keep every thread busy, Go makes a request wait 10 ms or more each time that it wakes. The kernel lets a spare
// thread in at once.
func AddSpareThreads() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(Count + spareThreads)
	}
}
