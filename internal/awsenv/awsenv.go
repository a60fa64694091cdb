// Package awsenv points the AWS SDK at a test server, whatever else the
// environment says.
package awsenv

import "strings"

// For returns the settings, as NAME=value.
func For(endpoint, region, accessKey, secretKey string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_REGION=" + region, "AWS_PROFILE=",
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_SESSION_TOKEN=",
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Set applies settings for the rest of a test.
func Set(t interface{ Setenv(name, value string) }, settings []string) {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}
