package access

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// guard decides who is served. Another site's script gives itself away by its Origin, or by its Host if it has
// pointed a DNS name at this machine.
type guard struct {
	token, guestToken string
	// machine is the first label of this machine's name, and guestHost the host in the guests' link.
	machine, guestHost string
	framed             bool
	next               http.Handler
}

// NewGuard returns the middleware that refuses a request, or gives it its role. The arguments are those of web.Options.
func NewGuard(token, guestToken, guestURL string, framed bool) func(http.Handler) http.Handler {
	hostname, _ := os.Hostname() // A machine without a name is still reached by its address.
	g := guard{token: token, guestToken: guestToken, machine: firstLabel(hostname), framed: framed}
	if link, err := url.Parse(guestURL); err == nil {
		g.guestHost = link.Hostname()
	}
	return func(next http.Handler) http.Handler {
		g.next = next
		return g
	}
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The page's address holds the token, which must not reach another site.
	w.Header().Set("Referrer-Policy", "same-origin")
	switch {
	case !g.isSameOrigin(r):
		http.Error(w, "The viewer answers only to its own page.", http.StatusForbidden)
	case g.token != "" || g.guestToken != "":
		g.serveByToken(w, r)
	case !isLoopback(r.RemoteAddr) || !isLoopback(r.Host):
		http.Error(w, "Without a token, the viewer answers only to localhost and loopback addresses.", http.StatusForbidden)
	case !isOwnUser(r):
		http.Error(w, "Without a token, the viewer answers only to the user who started it.", http.StatusForbidden)
	default:
		g.next.ServeHTTP(w, withRole(r, Presenter))
	}
}

func (g guard) serveByToken(w http.ResponseWriter, r *http.Request) {
	given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	as := Presenter
	if isToken(given, g.guestToken) {
		as = Guest
	}
	switch {
	case !g.isOwnHost(r.Host):
		http.Error(w, "The viewer answers only to an IP address or to its machine's name.", http.StatusForbidden)
	case as != Guest && !isToken(given, g.token):
		http.Error(w, "This link is incomplete or out of date. Use the one that the viewer printed, or ask the presenter for it.", http.StatusForbidden)
	case !hasSlash:
		// The page's URLs are relative, and so is this one, since the viewer may be mounted under a prefix.
		w.Header().Set("Location", "./"+url.PathEscape(given)+"/")
		w.WriteHeader(http.StatusFound)
	default:
		http.StripPrefix("/"+given, g.next).ServeHTTP(w, withRole(r, as))
	}
}

func isToken(given, token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

// isOwnHost takes any IP address, since a forwarded port hides the one that the client dialled.
func (g guard) isOwnHost(host string) bool {
	name := withoutPort(host)
	if _, err := netip.ParseAddr(name); err == nil || isLoopback(host) {
		return true
	}
	return name != "" && (strings.EqualFold(name, g.guestHost) || strings.EqualFold(firstLabel(name), g.machine))
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(withoutPort(host)) // A name gives the zero address, which is not loopback.
	return address.IsLoopback() || strings.EqualFold(withoutPort(host), "localhost")
}

func withoutPort(host string) string { return (&url.URL{Host: host}).Hostname() }

func firstLabel(name string) string {
	label, _, _ := strings.Cut(name, ".")
	return label
}

// isSameOrigin also holds for programs other than browsers, which send neither header, and for a link that is followed.
func (g guard) isSameOrigin(r *http.Request) bool {
	destination := r.Header.Get("Sec-Fetch-Dest")
	isPage := destination == "document" || g.framed && destination == "iframe"
	// Another site's <img> sends no Origin, and could otherwise start a download's work.
	if strings.HasSuffix(r.Header.Get("Sec-Fetch-Site"), "-site") && !isPage {
		return false
	}
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}
