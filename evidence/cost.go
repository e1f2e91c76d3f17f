package evidence

import "time"

// What each part of a request takes of a core, roughly. The estimates only order and share out work.
const (
	parseCostPerByte   = 10 * time.Nanosecond
	costPerDocument    = time.Millisecond
	costPerByte        = 20 * time.Nanosecond  // of the JSON and of each use of a part; where they are large, they are mostly files and images
	costPerTextByte    = 100 * time.Nanosecond // of evidence.json, which is what is drawn
	costPerCellOrLine  = 3 * time.Microsecond
	inspectCostPerFile = 200 * time.Microsecond
	inspectCostPerByte = 10 * time.Nanosecond
	costPerShownPage   = 50 * time.Microsecond
	costPerShownWork   = 3 * time.Nanosecond // which is large for a tagged PDF, whose every object is parsed
	costPerPixel       = 10 * time.Nanosecond

	costPerReducedPixel = 40 * time.Nanosecond
)

// ParseCost estimates how long [Read] or [Fingerprint] takes for the body.
func ParseCost(body []byte) time.Duration { return time.Duration(len(body)) * parseCostPerByte }

// tallied is the cost of drawing what has been counted of the request so far.
func (p *parser) tallied() time.Duration {
	return time.Duration(p.requestRows+p.requestCells+p.requestLines)*costPerCellOrLine +
		time.Duration(p.requestPixels)*costPerPixel + time.Duration(p.uses.bytes)*costPerByte
}

func costOfBytes(sent, evidenceJSON []byte) time.Duration {
	return costPerDocument + time.Duration(len(sent))*costPerByte + time.Duration(len(evidenceJSON))*costPerTextByte
}

// costWithin allows for reducing a document's images, and for drawing it again with them.
func (o Output) costWithin(drawing time.Duration, pixels int) time.Duration {
	if pixels == 0 || o.MaxBytes == 0 && o.ImageDPI == 0 {
		return drawing
	}
	return 2*drawing + time.Duration(pixels)*(costPerReducedPixel-costPerPixel)
}
