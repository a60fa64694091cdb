// Command replica keeps a table of PostgreSQL in step with a Delta table of orders:
//
//	go run . s3://lake/orders postgres://localhost/shop
//
// Each run applies the changes since the last, and stores the version that it has reached, in one transaction. So
// the copy always equals some version of the table, whenever a run is killed and however many runs there are at once.
//
// It is a module of its own, so that other users of the library do not depend on a driver.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/s3input"
)

// An Order is a row of both tables. Its ID is the key.
type Order struct {
	ID     int64
	Cents  *int64
	Region *string
}

const schema = `
	CREATE TABLE IF NOT EXISTS orders (id bigint PRIMARY KEY, cents bigint, region text);
	CREATE TABLE IF NOT EXISTS orders_position AS SELECT NULL::bigint AS version`

// statementsAtOnce saves round trips, and bounds the memory of the statements that wait.
const statementsAtOnce = 1000

// catchUp applies the changes of the table at a path, and returns the version that the copy then has.
func catchUp(ctx context.Context, tx pgx.Tx, path string) (version int64, _ error) {
	var after *int64 // nil at first, and then all rows come as inserts
	if err := tx.QueryRow(ctx, "SELECT version FROM orders_position FOR UPDATE").Scan(&after); err != nil {
		return 0, err
	}
	in, err := s3input.New(ctx, delta.Changes[Order]{After: after}, path)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	batch := new(pgx.Batch)
	for change, err := range in.Records(ctx) {
		if err == nil && batch.Len() == statementsAtOnce {
			err, batch = tx.SendBatch(ctx, batch).Close(), new(pgx.Batch)
		}
		if err != nil {
			return 0, err
		}
		if order := change.Row; change.Kind.Adds() {
			batch.Queue("INSERT INTO orders VALUES ($1, $2, $3)", order.ID, order.Cents, order.Region)
		} else {
			batch.Queue("DELETE FROM orders WHERE id = $1", order.ID)
		}
	}
	// The last change does not tell the version, since later commits may have changed no row.
	for _, version = range in.Snapshots() {
		batch.Queue("UPDATE orders_position SET version = $1", version)
	}
	return version, tx.SendBatch(ctx, batch).Close()
}

func run(ctx context.Context, path, database string) (version int64, _ error) {
	db, err := pgx.Connect(ctx, database)
	if err != nil {
		return 0, err
	}
	defer db.Close(ctx)
	if _, err := db.Exec(ctx, schema); err != nil {
		return 0, err
	}
	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) (err error) {
		version, err = catchUp(ctx, tx, path)
		return err
	})
	return version, err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: replica TABLE DATABASE")
	}
	version, err := run(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the copy is at version", version)
}
