package packages

import (
	"cmp"
	"fmt"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type yumRepositoryParams struct {
	Name     string `arg:"name,required" doc:"The repository's id."`
	State    string `arg:"state" default:"present" choices:"present,absent" doc:"Whether the file should have the repository. A file with none is removed."`
	File     string `arg:"file" doc:"The file's name, without .repo. By default the id."`
	ReposDir string `arg:"reposdir,path" default:"/etc/yum.repos.d" doc:"The file's folder."`
	yumSettings
	fsutil.Attrs
}

// yumSettings are the keys of a repository's section.
type yumSettings struct {
	Description       *string  `arg:"description" out:"name,omitempty" doc:"The repository's name for people."`
	BaseURL           []string `arg:"baseurl" out:"baseurl,omitempty" doc:"The addresses of the folder that holds repodata."`
	Metalink          *string  `arg:"metalink" out:"metalink,omitempty" doc:"The address of a metalink file."`
	Mirrorlist        *string  `arg:"mirrorlist" out:"mirrorlist,omitempty" doc:"The address of a list of mirrors."`
	Enabled           *bool    `arg:"enabled" out:"enabled,omitempty" doc:"Whether the repository is used."`
	GPGCheck          *bool    `arg:"gpgcheck" out:"gpgcheck,omitempty" doc:"Check the signatures of packages."`
	RepoGPGCheck      *bool    `arg:"repo_gpgcheck" out:"repo_gpgcheck,omitempty" doc:"Check the signature of the metadata."`
	GPGKey            []string `arg:"gpgkey" out:"gpgkey,omitempty" doc:"The addresses of the signing keys."`
	GPGCAKey          *string  `arg:"gpgcakey" out:"gpgcakey,omitempty" doc:"The address of the key that signs those keys (yum only)."`
	Exclude           []string `arg:"exclude" alias:"excludepkgs" out:"exclude,omitempty" doc:"Packages to ignore, with wildcards."`
	IncludePackages   []string `arg:"includepkgs" out:"includepkgs,omitempty" doc:"The only packages to use, with wildcards."`
	Include           *string  `arg:"include" out:"include,omitempty" doc:"Another configuration file to read."`
	Priority          *string  `arg:"priority" out:"priority,omitempty" doc:"From 1 to 99. The lowest wins."`
	Cost              *string  `arg:"cost" out:"cost,omitempty" doc:"Breaks ties between repositories. The lowest wins."`
	Protect           *bool    `arg:"protect" out:"protect,omitempty" doc:"Keep other repositories from updating its packages (yum only)."`
	ModuleHotfixes    *bool    `arg:"module_hotfixes" out:"module_hotfixes,omitempty" doc:"Exempt its packages from module filtering."`
	EnableGroups      *bool    `arg:"enablegroups" out:"enablegroups,omitempty" doc:"Use its package groups."`
	SkipIfUnavailable *bool    `arg:"skip_if_unavailable" out:"skip_if_unavailable,omitempty" doc:"Go on without it when it cannot be reached."`
	CountMe           *bool    `arg:"countme" out:"countme,omitempty" doc:"Let its owner count this system once a week."`
	MetadataExpire    *string  `arg:"metadata_expire" out:"metadata_expire,omitempty" doc:"How long fetched metadata is good."`
	MetadataFilter    string   `arg:"metadata_expire_filter" choices:"never,read-only:past,read-only:present,read-only:future" out:"metadata_expire_filter,omitempty" doc:"Which commands may use expired metadata (yum only)."`
	MirrorlistExpire  *string  `arg:"mirrorlist_expire" out:"mirrorlist_expire,omitempty" doc:"How long a fetched list of mirrors is good (yum only)."`
	FailoverMethod    string   `arg:"failovermethod" choices:"roundrobin,priority" out:"failovermethod,omitempty" doc:"The order in which mirrors are tried."`
	DeltaPercentage   *string  `arg:"deltarpm_percentage" out:"deltarpm_percentage,omitempty" doc:"The largest delta worth using, against the whole package."`
	DeltaMetadata     *string  `arg:"deltarpm_metadata_percentage" out:"deltarpm_metadata_percentage,omitempty" doc:"The largest delta metadata worth fetching (yum only)."`
	Bandwidth         *string  `arg:"bandwidth" out:"bandwidth,omitempty" doc:"Bytes a second that a throttle in percent refers to."`
	Throttle          *string  `arg:"throttle" out:"throttle,omitempty" doc:"The highest download rate."`
	Timeout           *string  `arg:"timeout" out:"timeout,omitempty" doc:"Seconds to wait for a connection."`
	Retries           *string  `arg:"retries" out:"retries,omitempty" doc:"How often a download is tried."`
	IPResolve         string   `arg:"ip_resolve" choices:"4,6,IPv4,IPv6,whatever" out:"ip_resolve,omitempty" doc:"The kind of address to connect to."`
	Async             *bool    `arg:"async" out:"async,omitempty" doc:"Download in parallel (yum only)."`
	KeepAlive         *bool    `arg:"keepalive" out:"keepalive,omitempty" doc:"Reuse HTTP connections (yum only)."`
	HTTPCaching       string   `arg:"http_caching" choices:"all,packages,none" out:"http_caching,omitempty" doc:"What proxies may cache (yum only)."`
	Username          *string  `arg:"username" out:"username,omitempty" doc:"The login for the repository."`
	Password          *string  `arg:"password,secret" out:"password,omitempty" doc:"Its password."`
	Proxy             *string  `arg:"proxy" out:"proxy,omitempty" doc:"The proxy's address, or _none_."`
	ProxyUsername     *string  `arg:"proxy_username" out:"proxy_username,omitempty" doc:"The login for the proxy."`
	ProxyPassword     *string  `arg:"proxy_password,secret" out:"proxy_password,omitempty" doc:"Its password."`
	SSLVerify         *bool    `arg:"sslverify" alias:"validate_certs" out:"sslverify,omitempty" doc:"Verify the server's certificate."`
	SSLCACert         *string  `arg:"sslcacert" alias:"ca_cert" out:"sslcacert,omitempty" doc:"The authorities to verify it with."`
	SSLClientCert     *string  `arg:"sslclientcert" alias:"client_cert" out:"sslclientcert,omitempty" doc:"The client's certificate."`
	SSLClientKey      *string  `arg:"sslclientkey" alias:"client_key" out:"sslclientkey,omitempty" doc:"Its key."`
	SSLCheckPerms     *bool    `arg:"ssl_check_cert_permissions" out:"ssl_check_cert_permissions,omitempty" doc:"Skip the repository if those cannot be read (yum only)."`
	S3Enabled         *bool    `arg:"s3_enabled" out:"s3_enabled,omitempty" doc:"Use the S3 plugin."`
	UIRepoIDVars      *string  `arg:"ui_repoid_vars" out:"ui_repoid_vars,omitempty" doc:"Variables to show after the id (yum only)."`
}

type yumRepositoryResult struct {
	machine.Result
	Repo  string `out:"repo"`
	State string `out:"state"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "yum_repository", Summary: "Adds and removes the repositories of dnf and yum.",
		Rules: modspec.Rules{If: []modspec.RequiredIf{
			{Param: "state", Value: "present", Needs: []string{"baseurl", "mirrorlist", "metalink"}, Any: true},
			{Param: "state", Value: "present", Needs: []string{"description"}},
		}},
		Traits: modspec.Probed,
	}, yumRepository)
}

func yumRepository(h *machine.Host, p *yumRepositoryParams) (*yumRepositoryResult, error) {
	if !h.FS.IsDir(p.ReposDir) {
		return nil, fmt.Errorf("Repo directory '%s' does not exist.", p.ReposDir)
	}
	if p.Name == "" || strings.ContainsAny(p.Name, "]\r\n") {
		return nil, fmt.Errorf("%q is not valid for 'name': it must be one line, not empty, and have no ]", p.Name)
	}
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	path := tree.Join(p.ReposDir, cmp.Or(p.File, p.Name)+".repo")
	result := &yumRepositoryResult{Repo: p.Name, State: p.State}
	err = h.Edit(path, func(f *machine.File) error {
		file := parseRepoFile(f.Text)
		if p.State == "absent" {
			file = file.without(p.Name)
		} else {
			file = file.with(p.Name, settings)
			if number, fault := file.firstFault(); fault != "" {
				return fmt.Errorf("%s:%d: %s, so dnf would skip the whole file", path, number, fault)
			}
		}
		after := file.String()
		result.Change = &host.Diff{Before: f.Text, After: after, BeforeHeader: path, AfterHeader: path}
		if !file.isEmpty() {
			updated, err := f.Ensure(after, &p.Attrs)
			result.Changed = updated.Changed
			return err
		}
		if after == f.Text {
			return nil
		}
		result.Change.After = ""
		err := f.Remove()
		result.Changed = err == nil
		return err
	})
	return result, err
}

// settings returns each value as dnf will read it back: trimmed lines, none of them empty.
func (p *yumRepositoryParams) settings() (map[string]string, error) {
	settings := map[string]string{}
	fields, _ := value.From(p.yumSettings).(*value.Map)
	for key, v := range fields.Fields() {
		separator := " "
		if key == "baseurl" || key == "gpgkey" {
			separator = "\n"
		}
		settings[key] = trimLines(settingText(v, "1", "0", separator))
		if strings.Contains(settings[key], "\n[") {
			return nil, fmt.Errorf("a line of the setting '%s' starts with [, which dnf would read as another repository", key)
		}
	}
	return settings, nil
}
