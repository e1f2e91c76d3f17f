package store

// Progress is told how far a long job has come. The total may be an estimate.
type Progress func(done, total int64)
