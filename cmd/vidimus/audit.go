package main

import (
	"context"
	"fmt"

	"vidimus/store"
)

type auditCommand struct{ pdfFlags }

func (auditCommand) Help() string {
	return `It may run while the service does. It prints each fault that it finds, and then exits with 1.

Examples:

	vidimus audit
	vidimus audit --data /backups/vidimus-monday
	vidimus audit --database postgres://vidimus@db.example/vidimus`
}

func (c auditCommand) Run(ctx context.Context) error {
	var audit store.Audit
	err := c.open(ctx, store.Read, func(record *store.Store) (err error) {
		bar := newProgressBar("Checking")
		defer bar.finish()
		audit, err = record.Audit(ctx, bar.show)
		return err
	})
	for _, finding := range audit.Findings {
		fmt.Println(finding)
	}
	if err != nil {
		return fmt.Errorf("the audit could not finish: %w", err)
	}
	checked := fmt.Sprintf("PDFs checked: %d. Charges checked: %d.", audit.PDFs, audit.Charges)
	if len(audit.Findings) > 0 {
		return fmt.Errorf("%s Faults: %d", checked, len(audit.Findings))
	}
	fmt.Println(checked, "All is in order.")
	return nil
}
