// Package jobtest has the tests of package incremental. They lie apart for the reason that package roottest
// gives: they read tables and start MinIO, and a user of incremental should not inherit those modules.
package jobtest
