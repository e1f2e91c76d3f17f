package verify

import "errors"

// Facts returns the evidence.json that was embedded when the seal was made.
func (r Report) Facts() ([]byte, error) {
	if !r.Intact {
		return nil, errors.New("the file is not intact")
	}
	attachments, err := attachmentsOf(r.document)
	if err != nil {
		return nil, err
	}
	if len(attachments) == 0 || !attachments[0].isFacts {
		return nil, errors.New("the file holds no " + factsName)
	}
	return attachments[0].content, nil
}
