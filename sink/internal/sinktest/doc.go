// Package sinktest holds the tests of package sink and its formats. They lie apart because "go mod tidy"
// takes in the tests of each package that a program links, and these would add parquet-go for every user.
package sinktest
