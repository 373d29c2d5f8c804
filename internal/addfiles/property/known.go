package property

// Use is what a property applies to: one type of catalog, by that type's name, or one of the first three below.
type Use string

// The uses.
const (
	// Storage is the lake and the warehouse.
	Storage Use = "storage"
	// Writing is the warehouse alone, since nothing is written to the lake.
	Writing Use = "writing"
	// AnyCatalog is every type of catalog.
	AnyCatalog Use = "catalog"

	REST   Use = "rest"
	SQL    Use = "sql"
	Glue   Use = "glue"
	Hive   Use = "hive"
	Hadoop Use = "hadoop"
)

// Group is some properties that apply to the same thing.
type Group struct {
	Use Use
	// Names are as in the manual. A final part in angle brackets stands for any text.
	Names []string
	// Needs, if set, are the properties of which one must be there for these to have an effect.
	Needs []string
	// ReachesSource is set if they also say how to reach a metastore that is a source, whatever the catalog is.
	ReachesSource bool
}

var roles = []string{"client.assume-role.arn", "client.role-arn", "s3.role-arn", "glue.role-arn", "rest.role-arn"}

// Known is every property that the provider honours. A test holds the manual's page of properties to it.
var Known = []Group{
	{Use: AnyCatalog, Names: []string{"type", "uri", "warehouse"}},

	{Use: REST, Names: []string{
		"token", "credential", "header.<name>", "prefix", "namespace-separator", "rest.auth.type", "rest.client.socket-timeout-ms",
		"oauth2-server-uri", "scope", "audience", "resource",
		"rest.sigv4-enabled", "rest.signing-region", "rest.signing-name", "rest.access-key-id", "rest.secret-access-key", "rest.session-token",
		"rest.profile-name", "rest.role-arn",
		"ssl.cabundle", "ssl.client.cert", "rest.tls.skip-verify",
		"s3.remote-signing-enabled", "s3.signer", "s3.signer.uri", "s3.signer.endpoint", "signer.uri", "signer.endpoint",
	}},
	{Use: REST, Names: []string{"rest.role-session-name"}, Needs: roles},
	{Use: REST, Names: []string{"ssl.client.key"}, Needs: []string{"ssl.client.cert"}},
	{Use: REST, Needs: []string{"rest.auth.type"}, Names: []string{
		"rest.auth.basic.username", "rest.auth.basic.password", "gcp.auth.credentials-path", "gcp.auth.credentials-json", "gcp.auth.scopes",
	}},
	{Use: SQL, Names: []string{"jdbc.schema-version"}},
	{Use: Glue, Names: []string{"glue.skip-archive"}},
	{Use: Glue, ReachesSource: true, Names: []string{
		"glue.id", "glue.endpoint", "glue.max-retries", "glue.retry-mode",
		"glue.access-key-id", "glue.secret-access-key", "glue.session-token", "glue.profile-name", "glue.role-arn",
	}},
	{Use: Glue, ReachesSource: true, Names: []string{"glue.role-session-name"}, Needs: roles},
	{Use: Hive, Names: []string{
		"iceberg.hive.lock-check-min-wait-ms", "iceberg.hive.lock-check-max-wait-ms", "lock-check-min-wait-time", "lock-check-max-wait-time", "lock-check-retries",
		"hive.metastore.table.owner", "hive.metastore.database.owner",
	}},
	{Use: Hive, ReachesSource: true, Names: []string{"hive.metastore.use.SSL", "ugi"}},
	{Use: Hive, ReachesSource: true, Needs: []string{"hive.metastore.use.SSL"}, Names: []string{"hive.metastore.truststore.path", "ssl.cabundle", "ssl.client.cert"}},
	{Use: Hive, ReachesSource: true, Names: []string{"ssl.client.key"}, Needs: []string{"ssl.client.cert"}},
	{Use: Hadoop, Names: []string{"allow-unsafe-commits"}},

	{Use: Storage, Names: []string{
		"client.access-key-id", "client.secret-access-key", "client.session-token", "client.profile-name", "client.region", "glue.region",
		"client.assume-role.arn", "client.role-arn",
		"s3.access-key-id", "s3.secret-access-key", "s3.session-token", "s3.profile-name", "s3.role-arn", "s3.anonymous",
		"s3.region", "s3.cross-region-access-enabled", "s3.resolve-region", "s3.endpoint", "s3.path-style-access", "s3.force-virtual-addressing",
		"s3.proxy-uri", "s3.connect-timeout", "s3.request-timeout", "s3.compat-mode", "s3.requester-pays", "s3.sse.type",
	}},
	{Use: Storage, Needs: roles, Names: []string{
		"client.assume-role.external-id", "client.assume-role.session-name", "client.role-session-name", "s3.role-session-name",
		"client.assume-role.timeout-sec", "client.assume-role.region", "client.assume-role.tags.<key>",
	}},
	{Use: Storage, Names: []string{"s3.sse.key", "s3.sse.md5"}, Needs: []string{"s3.sse.type"}},
	{Use: Writing, Names: []string{"s3.acl", "s3.server-side-encryption", "s3.sse-kms-key-id"}},

	{Use: Storage, Names: []string{
		"gcs.oauth2.token", "gcs.keypath", "gcs.jsonkey", "gcs.no-auth", "gcs.impersonate.service-account",
		"gcs.service.host", "gcs.endpoint", "gcs.user-project", "gcs.requester-pays",
	}},
	{Use: Storage, Names: []string{"gcs.oauth2.token-expires-at"}, Needs: []string{"gcs.oauth2.token"}},
	{Use: Storage, Names: []string{"gcs.credtype"}, Needs: []string{"gcs.keypath", "gcs.jsonkey"}},
	{Use: Storage, Names: []string{"gcs.project-id"}, Needs: []string{"gcs.requester-pays"}},
	{Use: Storage, Needs: []string{"gcs.impersonate.service-account"}, Names: []string{
		"gcs.impersonate.delegates", "gcs.impersonate.scopes", "gcs.impersonate.lifetime-seconds", "gcs.impersonate.endpoint",
	}},

	{Use: Storage, Names: []string{
		"adls.account-name", "adls.account-key", "adls.sas-token", "adls.connection-string",
		"adls.account-key.<account>", "adls.sas-token.<account>", "adls.connection-string.<account>",
		"adls.auth.shared-key.account.name", "adls.auth.shared-key.account.key",
		"adls.token", "adls.client-secret", "adls.auth.managed-identity.enabled", "adls.anon",
		"adls.endpoint", "adls.protocol", "adls.account-host", "adls.blob-storage-authority", "adls.blob-storage-scheme",
	}},
	{Use: Storage, Names: []string{"adls.tenant-id"}, Needs: []string{"adls.client-secret"}},
	{Use: Storage, Names: []string{"adls.client-id"}, Needs: []string{"adls.client-secret", "adls.auth.managed-identity.enabled"}},
}

// switches are true or false. The stores reject any other value for those that are not here, which no release took.
var switches = []string{
	"s3.anonymous", "s3.path-style-access", "s3.force-virtual-addressing", "s3.compat-mode", "s3.remote-signing-enabled", "gcs.no-auth",
	"adls.auth.managed-identity.enabled", "rest.sigv4-enabled", "rest.tls.skip-verify", "glue.skip-archive", "hive.metastore.use.SSL",
}

const otherLanguage = "it names a class of Java or Python"

// unhonoured are properties of other Iceberg clients for which the nearest known name would mislead, with what to say instead.
var unhonoured = map[string]string{
	"io-impl": otherLanguage, "py-io-impl": otherLanguage, "catalog-impl": otherLanguage, "py-catalog-impl": otherLanguage,
	"client.factory":                 otherLanguage + "; client.assume-role.arn alone assumes a role",
	"client.credentials-provider":    otherLanguage + "; choose an identity with client.profile-name or client.assume-role.arn",
	"adls.token-credential-provider": otherLanguage + "; choose an identity with adls.client-secret or adls.token",
	"glue.lakeformation-enabled": "the provider does not ask Lake Formation for credentials, and reads and writes with its own; " +
		"Glue's REST endpoint vends them",
	"gcs.usejsonapi":        "the JSON API is always used",
	"snapshot-loading-mode": "every snapshot is always loaded",
}
