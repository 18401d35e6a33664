package galaxy

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
)

// ServerOptions are what a command line says about servers.
type ServerOptions struct {
	// Server is a URL, or the name of a configured server.
	Server, Token string
	IgnoreCerts   bool
	// Timeout is in seconds.
	Timeout int
}

// Web returns the client for plain URLs.
func (o ServerOptions) Web(cfg *config.Config) *Server {
	return &Server{IgnoreCerts: o.IgnoreCerts || cfg.GalaxyIgnoreCerts, Timeout: time.Duration(cmp.Or(o.Timeout, cfg.GalaxyServerTimeout)) * time.Second}
}

// Servers returns the server that the options name, else those of server_list, else the default one.
func (o ServerOptions) Servers(cfg *config.Config) ([]*Server, error) {
	var servers []*Server
	for _, name := range cfg.GalaxyServerList {
		if name == "" {
			continue
		}
		server, err := o.configured(cfg, name)
		if err != nil {
			return nil, err
		}
		if name == o.Server {
			return []*Server{server}, nil
		}
		servers = append(servers, server)
	}
	if o.Server == "" && len(servers) > 0 {
		return servers, nil
	}
	server := o.Web(cfg)
	server.Name, server.URL, server.Token = "default", cmp.Or(o.Server, cfg.GalaxyServer), cmp.Or(o.Token, savedToken(cfg.GalaxyTokenPath))
	return []*Server{server}, nil
}

func (o ServerOptions) configured(cfg *config.Config, name string) (*Server, error) {
	option := func(key string) string {
		text, _ := cfg.Option(strings.ToUpper("ANSIBLE_GALAXY_SERVER_"+name+"_"+key), "galaxy_server."+name, key)
		return text
	}
	s := o.Web(cfg)
	s.Name, s.URL, s.Token = name, option("url"), option("token")
	s.Username, s.Password = option("username"), option("password")
	s.AuthURL, s.ClientID, s.ClientSecret = option("auth_url"), option("client_id"), option("client_secret")
	// The command line beats a server's own settings.
	if text := option("validate_certs"); text != "" && !o.IgnoreCerts {
		validate, ok := value.ParseBool(text)
		if !ok {
			return nil, fmt.Errorf("validate_certs of [galaxy_server.%s] must be true or false, not '%s'", name, text)
		}
		s.IgnoreCerts = !validate
	}
	if text := option("timeout"); text != "" && o.Timeout == 0 {
		seconds, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("timeout of [galaxy_server.%s] must be a whole number of seconds, not '%s'", name, text)
		}
		s.Timeout = time.Duration(seconds) * time.Second
	}
	if s.URL == "" {
		return nil, fmt.Errorf("server_list names %s, but [galaxy_server.%[1]s] gives no url", name)
	}
	return s, nil
}

func savedToken(path string) string {
	data, _ := os.ReadFile(path)
	content, _ := yaml.Parse(string(data))
	saved, _ := content.(*value.Map)
	token, _ := saved.At("token").(string)
	return token
}

// serverAt returns the configured server with this name or URL, or else one without credentials.
func (in *Installer) serverAt(source string) *Server {
	for _, server := range in.Servers {
		if server.Name == source || strings.TrimSuffix(server.URL, "/") == strings.TrimSuffix(source, "/") {
			return server
		}
	}
	return &Server{Name: source, URL: source, IgnoreCerts: in.Web.IgnoreCerts, Timeout: in.Web.Timeout}
}
