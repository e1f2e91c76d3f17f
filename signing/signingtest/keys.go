package signingtest

import (
	"crypto/rand"
	"crypto/rsa"
	"sync"
)

// RSAKey returns one key of 2048 bits for the whole process, since each takes long to make.
var RSAKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })
