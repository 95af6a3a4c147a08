package web

import (
	"net/http"

	"github.com/skip2/go-qrcode"
)

// serveQRCode shows the guests' link to their phones.
func serveQRCode(guestURL string) http.HandlerFunc {
	const pixelsPerModule = 12
	return func(w http.ResponseWriter, _ *http.Request) {
		if guestURL == "" {
			http.Error(w, "The viewer is not shared. Start it with --share.", http.StatusNotFound)
			return
		}
		png, err := qrcode.Encode(guestURL, qrcode.Medium, -pixelsPerModule)
		if err != nil {
			http.Error(w, "The guests' link is too long for a QR code.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write(png) // The client has left, if this fails.
	}
}
