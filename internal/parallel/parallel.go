// Package parallel works ahead of a loop.
package parallel

import "iter"

// Map yields the result of work for each input, in the order of the inputs, and runs up to atOnce of them at a time.
// No work is still running when the loop has ended.
func Map[In, Out any](inputs iter.Seq[In], atOnce int, work func(In) Out) iter.Seq[Out] {
	return func(yield func(Out) bool) {
		pending := make(chan chan Out, atOnce)
		defer func() {
			for len(pending) > 0 {
				<-<-pending
			}
		}()
		for input := range inputs {
			done := make(chan Out, 1)
			go func() { done <- work(input) }()
			if pending <- done; len(pending) == atOnce && !yield(<-<-pending) {
				return
			}
		}
		for len(pending) > 0 && yield(<-<-pending) {
		}
	}
}
