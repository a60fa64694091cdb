package awslogs

import (
	"net/netip"
	"time"
)

// VPCFlow is a record in VPC flow logs, whose header names the fields. A field that the header does
// not name is zero. Read logs that are delivered as Parquet with package parquet.
type VPCFlow struct {
	Version     int        `log:"version"`
	AccountID   string     `log:"account-id"`
	InterfaceID string     `log:"interface-id"`
	SrcAddr     netip.Addr `log:"srcaddr"`
	DstAddr     netip.Addr `log:"dstaddr"`
	SrcPort     int        `log:"srcport"`
	DstPort     int        `log:"dstport"`
	Protocol    int        `log:"protocol"`
	Packets     int64      `log:"packets"`
	Bytes       int64      `log:"bytes"`
	Start       time.Time  `log:"start,s"`
	End         time.Time  `log:"end,s"`
	Action      string     `log:"action"`
	LogStatus   string     `log:"log-status"` // unless it is "OK", the record has no flow

	VPCID            string     `log:"vpc-id"`
	SubnetID         string     `log:"subnet-id"`
	InstanceID       string     `log:"instance-id"`
	TCPFlags         int        `log:"tcp-flags"`
	Type             string     `log:"type"`
	PktSrcAddr       netip.Addr `log:"pkt-srcaddr"`
	PktDstAddr       netip.Addr `log:"pkt-dstaddr"`
	Region           string     `log:"region"`
	AZID             string     `log:"az-id"`
	SublocationType  string     `log:"sublocation-type"`
	SublocationID    string     `log:"sublocation-id"`
	PktSrcAWSService string     `log:"pkt-src-aws-service"`
	PktDstAWSService string     `log:"pkt-dst-aws-service"`
	FlowDirection    string     `log:"flow-direction"`
	TrafficPath      int        `log:"traffic-path"`

	ECSClusterARN           string `log:"ecs-cluster-arn"`
	ECSClusterName          string `log:"ecs-cluster-name"`
	ECSContainerInstanceARN string `log:"ecs-container-instance-arn"`
	ECSContainerInstanceID  string `log:"ecs-container-instance-id"`
	ECSContainerID          string `log:"ecs-container-id"`
	ECSSecondContainerID    string `log:"ecs-second-container-id"`
	ECSServiceName          string `log:"ecs-service-name"`
	ECSTaskDefinitionARN    string `log:"ecs-task-definition-arn"`
	ECSTaskARN              string `log:"ecs-task-arn"`
	ECSTaskID               string `log:"ecs-task-id"`
	RejectReason            string `log:"reject-reason"`
	ResourceID              string `log:"resource-id"`
	EncryptionStatus        *int   `log:"encryption-status"`

	Extra map[string]string // the other fields, such as a transit gateway's, by the header's names
}

func (VPCFlow) name() string { return "vpc-flow" }

func (VPCFlow) grammar(top func() (string, error)) (grammar, error) {
	return newHeaded[VPCFlow]("a VPC flow log", top)
}
