// Command nothing is the cheapest Go program that Terraform's external data source accepts.
package main

import "os"

func main() { _, _ = os.Stdout.WriteString("{}") }
