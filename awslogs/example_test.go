package awslogs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/s3test"
)

// The record's type chooses the log, and the condition uses AWS's name for the field.
func ExampleFormat() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://logs/vpc/a.log", []byte(`srcaddr dstport start action
192.0.2.7 443 1772366400 ACCEPT
198.51.100.9 22 1772366460 REJECT
`))

	in := &inputformat.Input[awslogs.VPCFlow]{Store: srv.Store(), Format: awslogs.Format[awslogs.VPCFlow]{}, Paths: []string{"s3://logs/vpc/"}}
	in.Filters = []inputformat.Filter{inputformat.Where("action = 'REJECT'")}
	for flow, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(flow.SrcAddr, "tried port", flow.DstPort, "at", flow.Start)
	}
	// Output:
	// 198.51.100.9 tried port 22 at 2026-03-01 12:01:00 +0000 UTC
}
