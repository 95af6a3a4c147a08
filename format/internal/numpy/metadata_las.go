package numpy

import "github.com/voxcast/voxcast/geom"

type lasMetadata struct {
	SourceID          uint16      `json:"source_id,omitempty"`
	ProjectID         [16]byte    `json:"project_id,omitzero"`
	System            text        `json:"system,omitempty"`
	Day               uint16      `json:"day,omitempty"`
	Year              uint16      `json:"year,omitempty"`
	SyntheticReturns  bool        `json:"synthetic_returns,omitempty"`
	ExternalWaveforms bool        `json:"external_waveforms,omitempty"`
	TimeShift         float64     `json:"time_shift,omitempty"`
	Records           []lasRecord `json:"records,omitempty"`
}

type lasRecord struct {
	User        text   `json:"user"`
	ID          uint16 `json:"id"`
	Description text   `json:"description,omitempty"`
	Data        []byte `json:"data"`
	Extended    bool   `json:"extended,omitempty"`
}

func encodeLAS(l geom.LASMetadata) lasMetadata {
	m := lasMetadata{l.SourceID, l.ProjectID, text(l.System), l.Day, l.Year, l.SyntheticReturns, l.ExternalWaveforms, l.TimeShift, nil}
	for _, r := range l.Records {
		m.Records = append(m.Records, lasRecord{text(r.User), r.ID, text(r.Description), r.Data, r.Extended})
	}
	return m
}

func (m lasMetadata) decode() geom.LASMetadata {
	l := geom.LASMetadata{
		SourceID: m.SourceID, ProjectID: m.ProjectID, System: string(m.System), Day: m.Day, Year: m.Year,
		SyntheticReturns: m.SyntheticReturns, ExternalWaveforms: m.ExternalWaveforms, TimeShift: m.TimeShift,
	}
	for _, r := range m.Records {
		l.Records = append(l.Records, geom.LASRecord{User: string(r.User), ID: r.ID, Description: string(r.Description), Data: r.Data, Extended: r.Extended})
	}
	return l
}
