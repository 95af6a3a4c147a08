package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// refuseForeigners keeps other sites out. Their scripts send their own Origin, and with a DNS name that they have
// pointed at this machine, their own Host.
func refuseForeigners(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !isLoopback(r.Host):
			http.Error(w, "The viewer answers only to localhost and loopback addresses.", http.StatusForbidden)
		case !isSameOrigin(r):
			http.Error(w, "The viewer answers only to its own page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// isSameOrigin also holds for programs other than browsers, which send no Origin.
func isSameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}
