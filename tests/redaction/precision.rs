//! What only looks like a secret, or talks about one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::made_up::Maker;
use crate::redact;

#[test]
fn hashes_ids_and_public_keys_stay() {
    let mut maker = Maker::new();
    for pattern in [
        "commit [0-9a-f]{40}",
        r#""integrity": "sha512-[A-Za-z0-9+/]{86}==""#,
        "image@sha256:[0-9a-f]{64}",
        "session_id=[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        "call_[A-Za-z0-9]{24}",
        "CACHE_KEY=[0-9a-f]{32}",
        "password_hash: '[0-9a-f]{64}'",
        "token_id = \"[0-9a-f]{32}\"",
        "nextPageToken: '[A-Za-z0-9]{32}'",
        "PUBLIC_KEY=[A-Za-z0-9]{44}",
        r"\{ key: '[0-9a-f]{32}' \}",
    ] {
        let text = maker.make(pattern);
        assert_eq!(redact(&text), text);
    }
    let certificate = maker.pem("CERTIFICATE").join("\n") + "\nKeep the PRIVATE KEY elsewhere.";
    assert_eq!(redact(&certificate), certificate);
}

#[test]
fn code_and_prose_about_secrets_stay() {
    let changed: Vec<_> = [
        "const token = await getToken(user)",
        "password = request.form['password']",
        "    password = new_password",
        "interface Login {\n  password: string\n  apiKey?: string\n  secret: Uint8Array\n}",
        "connect(user=user, password=password, token=self.token)",
        "{ password: form.password, apiKey: config.apiKey }",
        "API_KEY = os.environ[\"API_KEY\"]",
        "API_KEY=process.env.API_KEY",
        "DB_PASSWORD=$DB_PASSWORD\nTOKEN=$(cat token.txt)\nAPI_KEY=${API_KEY}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=<your key>\nAPI_KEY=your-api-key\nAPI_KEY=\nAPI_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "max_tokens: 4096\nMAX_TOKENS=100000\ntoken_type: 'bearer'\neos_token = '<|endoftext|>'",
        "PASSWORD_FILE=/run/secrets/db\nPWD=/srv/shop\nTOKEN_URL=https://auth.test/token",
        "{ password: 'Password', secret: '请输入密钥', apiKey: 'OPENAI_API_KEY' }",
        "<input type=\"password\" autocomplete=\"new-password\">",
        "\"@inquirer/password\": \"^5.3.2\"",
        "postgres://user:password@localhost/db and http://localhost:3000/@vite/client",
        "The password is incorrect, and the token is expired.",
        "密码是必填项，密码长度为8位，token用完了。",
        "task-runner-configuration-file and sk-learn-compatible-estimators",
        "if (line === '-----BEGIN PRIVATE KEY-----') start()",
        "mysql -u root -p shop",
        "#define GL_STENCIL_PASS_DEPTH_PASS 0x0B96",
        "class MistralModel(GenericForSequenceClassification):",
        "pass `pre_quantized=True` to skip this",
        "Run it with OPENAI_API_KEY=sk-... set",
        "host, access_key, secret_key = s3_connection",
        "print(f\"password={password!r}\")",
        "redact-secret = \"=0.1.0-beta.15\"",
        "DB_HOST=db",
    ]
    .into_iter()
    .filter(|text| redact(text) != *text)
    .map(redact)
    .collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).expect("`npm ci` has run").map(Result::unwrap) {
        let (path, metadata) = (entry.path(), entry.metadata().unwrap());
        let is_source =
            path.extension().is_some_and(|end| ["js", "mjs", "cjs", "ts"].iter().any(|known| end == *known));
        if metadata.is_dir() {
            sources(&path, found);
        } else if metadata.is_file() && is_source && metadata.len() < 16 << 10 {
            found.push(path);
        }
    }
}

#[test]
fn at_most_one_file_in_500_of_the_installed_packages_is_changed() {
    let mut files = Vec::new();
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("node_modules"), &mut files);
    assert!(files.len() >= 2000, "only {} files", files.len());
    let is_changed = |path: &&PathBuf| fs::read_to_string(path).is_ok_and(|text| redact(&text) != text);
    let changed: Vec<_> = files.iter().filter(is_changed).collect();
    assert!(changed.len() * 500 <= files.len(), "of {}: {changed:#?}", files.len());
}
