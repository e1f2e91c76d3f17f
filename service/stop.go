package service

// StopTimeout is how long Stop gives the requests under way and then the accepted work. A supervisor must allow more.
const StopTimeout = requestDrain + backlogDrain
