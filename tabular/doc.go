// Package tabular defines rows and their types for all formats with columns, and turns a file's
// columns into your records.
//
// A program that only reads needs [Row], [Schema] and the values that Go has no type for:
// [Decimal], [Date], [LocalTime] and [TimeOfDay].
//
// The rest is for the author of a format. A format with columns implements [Files]. It says which
// parts of a file a [Predicate] rules out, and it decodes the other parts to [Vector]s. This package does all else:
//
//	                                                 ┌▶ Structs   a row as your struct
//	                                                 ├▶ Rows      a row of any schema
//	File ──▶ vectors ──▶ rows that meet the condition ┼▶ Print     the same row, lent, with its text
//	                                                 ├▶ Batches   many rows as a struct of slices
//	                                                 └▶ Count     nothing, once for each row
//
// These five are the shapes. docs/your-own-columns.md shows a small format that gets all of them.
package tabular
