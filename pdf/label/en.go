package label

var english = Labels{
	Seal:          "Sealed evidence",
	EvidenceID:    "Evidence ID",
	SealedAt:      "Time of sealing",
	SubmittedBy:   "Submitted by",
	SealedBy:      "Sealed by",
	IssuedOffline: "Issued offline",
	Proves: "The digital seal on this file proves who submitted everything below this block, and when, " +
		"and that nothing has changed since. It does not prove that what was submitted is true.",
	ProvesOffline: "This file was issued offline, and the service has no record of it. Its digital seal proves who sealed " +
		"everything below this block, and when, and that nothing has changed since. It does not prove that the content is true.",
	OwnClock:    "The time of sealing is the issuer’s own word.",
	Timestamped: "A timestamp authority attests the time.",
	Verify:      "Check this file at",

	SubmittedPages:     "Submitted pages",
	SubmittedPagesNote: "The pages with these numbers were submitted. Nothing on them is a statement of the service.",
	Exhibit:            "Exhibit {number}",
	CameSigned:         "This file came signed. Its signatures can be checked in the original, which is embedded as {name}.",

	Preview:     "Preview",
	NotEvidence: "Not evidence",
	PreviewNote: "This is a preview. It has no seal, the service keeps no record of it, and it proves nothing.",

	QRCode:       "QR code of the address where this file can be checked",
	Logo:         "Logo",
	EvidenceJSON: "The submitted document, for machines to read",

	Reference:     "Reference",
	EarliestEvent: "Earliest event",
	LatestEvent:   "Latest event",

	Facts:    "Facts",
	Parties:  "Parties",
	Files:    "Files",
	Checks:   "Checks",
	Timeline: "Timeline",

	File:   "File",
	Size:   "Size in bytes",
	Check:  "Check",
	Result: "Result",
	Detail: "Detail",
	Time:   "Time",
	Event:  "Event",
	Actor:  "Actor",
	Row:    "Row",

	Passed:   "Passed",
	Failed:   "Failed",
	Unknown:  "Unknown",
	Yes:      "Yes",
	No:       "No",
	Embedded: "Embedded in this PDF",

	NotApplicable: "Not applicable",

	SubmittedImage: "Submitted image",
	ReducedImage:   "Submitted image, reduced from the original",
	ImagePart:      "Part {part} of {parts}",
	Columns:        "Columns {first} to {last} of {total}",
	Data:           "Further data was submitted. It is not shown here, but is embedded and sealed in evidence.json.",
	Page:           "Page {page} of {pages}",
}
