"""The files in which programs keep credentials, all in lower case.

A place is a file, or a folder with `/*` for all that is below it. `?` is any name, and `#` is a process.
A search of a folder above a place asks. A name counts in any folder, but only when a command spells it out.
"""

IN_A_HOME = """
    .ssh/* .gnupg/* .aws/* .azure/* .kube/* .oci/* .password-store/* .docker/config.json .config/gcloud/*
    .config/gh/hosts.yml .config/hub .config/glab-cli/config.yml .config/rclone/rclone.conf .config/doctl/*
    .config/containers/auth.json .config/sops/* .config/op/* .config/git/credentials .local/share/keyrings/*
    .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties
    .composer/auth.json .config/composer/auth.json .terraform.d/credentials.tfrc.json .terraformrc
    .cache/huggingface/token .farhand/* .dsh/* .netrc .pgpass .my.cnf .mylogin.cnf .git-credentials .npmrc
    .pypirc .s3cfg .boto .vault-token .bash_history .zsh_history .mysql_history .psql_history
    library/keychains/* .local/share/kwalletd/* .pki/nssdb/* .subversion/auth/* .cloudflared/* .msmtprc
    .config/msmtp/config .fetchmailrc .muttrc .mbsyncrc .offlineimaprc .esmtprc .authinfo .dockercfg
    .config/helm/repositories.yaml .config/helm/registry/config.json .config/argocd/config .talos/config
    .config/hcloud/cli.toml .config/linode-cli .config/scw/config.yaml .aliyun/config.json
    .config/openstack/clouds.yaml .config/openstack/secure.yaml .fly/config.yml .mc/config.json
    .pulumi/credentials.json .databrickscfg .snowsql/config .dbt/profiles.yml .kaggle/kaggle.json
    .m2/settings-security.xml .bundle/config .yarnrc.yml .config/pypoetry/auth.toml .config/ngrok/ngrok.yml
    .cache/huggingface/stored_tokens .codex/auth.json .config/github-copilot/* .pg_service.conf .passwd-s3fs
    .smbcredentials .vnc/passwd .google_authenticator .xauthority .sh_history .ash_history .python_history
    .node_repl_history .rediscli_history .sqlite_history .dbshell .local/share/fish/fish_history
"""
IN_THE_SYSTEM = """
    etc/shadow etc/shadow- etc/gshadow etc/gshadow- etc/master.passwd etc/spwd.db etc/security/opasswd
    etc/ssh/ssh_host_rsa_key etc/ssh/ssh_host_ecdsa_key etc/ssh/ssh_host_ed25519_key etc/ssl/private/*
    etc/pki/tls/private/* etc/letsencrypt/live/?/privkey.pem etc/letsencrypt/archive/?/privkey1.pem
    etc/letsencrypt/keys/* etc/letsencrypt/accounts/* etc/wireguard/* etc/ipsec.secrets etc/krb5.keytab
    etc/ppp/chap-secrets etc/ppp/pap-secrets etc/networkmanager/system-connections/* etc/mysql/debian.cnf
    etc/wpa_supplicant/wpa_supplicant.conf etc/postfix/sasl_passwd etc/apt/auth.conf etc/apt/auth.conf.d/*
    etc/kubernetes/admin.conf etc/kubernetes/super-admin.conf etc/kubernetes/kubelet.conf
    etc/kubernetes/controller-manager.conf etc/kubernetes/scheduler.conf etc/kubernetes/pki/*
    etc/rancher/k3s/k3s.yaml etc/rancher/rke2/rke2.yaml etc/credstore/* etc/ipsec.d/private/* etc/pve/priv/*
    etc/dropbear/dropbear_rsa_host_key etc/exim4/passwd.client etc/ssmtp/ssmtp.conf
    etc/gitlab/gitlab-secrets.json etc/gitlab-runner/config.toml etc/corosync/authkey etc/passwd-s3fs
    var/lib/rancher/?/server/token var/lib/rancher/?/server/cred/* var/lib/samba/private/*
    var/lib/tailscale/tailscaled.state var/backups/shadow.bak var/backups/gshadow.bak run/secrets/*
    run/credentials/* var/run/secrets/* proc/#/environ proc/#/task/#/environ proc/#/mem proc/kcore dev/mem
    library/keychains/*
"""
SECRET_NAMES = """
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 *_ecdsa ssh_host_*_key dropbear_*_host_key
    deploy[-_]key privatekey private[-_]key privkey secring.gpg *private*.asc *secret*.asc *.key *.pem *.p8
    *.pk8 *.p12 *.pkcs12 *.pfx *.ppk *.jks *.jceks *.keystore *.keytab *.kdbx *.keychain *.keychain-db *.ovpn
    *.psk ceph.*.keyring *.tfstate *.tfvars *.tfvars.json .env .env[-_.]* *.env .envrc .envrc.* .flaskenv
    .dev.vars *.env.local *.env.prod* env.local env.prod env.production .htpasswd htpasswd *.htpasswd
    .htdigest credentials .credentials credentials.json .credentials.json *[-_]credentials.json
    credentials.y*ml credentials.xml credentials.txt credentials.csv credentials.ini *accesskeys.csv
    secret.y*ml secrets.y*ml *[-_.]secrets.y*ml secrets.json secrets.toml secrets.txt secrets.ini *.secret
    *.secrets service[-_]account*.json serviceaccount*.json *-adminsdk-*.json client_secret*.json kubeconfig
    *.kubeconfig kubeconfig.y*ml k3s.yaml rke2.yaml talosconfig acme.json .dockerconfigjson wp-config.php
    localsettings.php database.yml redis.conf redis[-_]*.conf sentinel.conf valkey.conf users.acl msmtprc
    rclone.conf hostapd.conf wpa_supplicant*.conf *.nmconnection sasl_passwd* smbpasswd userlist.txt _netrc
    pgpass pgpass.conf tomcat-users.xml logins.json key[34].db .vault[-_]pass* .erlang.cookie *password
    *password.txt *passwords.txt token *[-_.]token *token.txt token.json api[-_]key api[-_]key.txt
    secret[-_]key secret[-_]key.txt
"""
PUBLIC_NAMES = """
    *.pub known_hosts authorized_keys *.example *.sample *.template *.dist *.crt cert.pem cert[0-9].pem
    *[-_.]cert.pem *chain.pem *chain[0-9].pem ca.pem cacert.pem *-bundle.pem dhparam*.pem
"""
"""These are no credentials, wherever they are and whatever else they match."""
