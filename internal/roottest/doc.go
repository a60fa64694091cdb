// Package roottest has the tests of the root package, which use only its public API.
//
// They lie apart because they read every format. "go mod tidy" takes in the tests of each package that a
// program imports, so in the root they would put Parquet's modules into the go.sum of every user.
package roottest
