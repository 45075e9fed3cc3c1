<?php
// Stands in for WordPress: serves one request, given as JSON on standard input, with the plug-in loaded.

define('ABSPATH', __DIR__);
$request = json_decode(stream_get_contents(STDIN), true);
$hooks = [];
$result = ['option' => $request['option'], 'errors' => [], 'cacheable' => true];

class WP_User
{
    public function __construct(public int $ID = 0, public string $display_name = '', public string $user_email = '') {}
}

function add_action($hook, $callback) { $GLOBALS['hooks'][$hook] = $callback; }
function register_setting($group, $name, $arguments) { add_action("sanitize_$name", $arguments['sanitize_callback']); }
function add_options_page($title, $menu, $capability, $slug, $callback) { add_action("page_for_$capability", $callback); }
function add_settings_error($setting, $code, $message) { $GLOBALS['result']['errors'][] = $message; }
function get_option($name, $default) { return $GLOBALS['result']['option'] ?? $default; }
function wp_get_current_user() { return new WP_User(...$GLOBALS['request']['user']); }
function nocache_headers() { $GLOBALS['result']['cacheable'] = false; }
function admin_url($path, $scheme) { return "/wp-admin/$path"; }
function wp_json_encode($value) { return json_encode($value); }
function wp_send_json($value) { echo json_encode($value); }
function wp_print_inline_script_tag($script) { echo "<script>$script</script>"; }
function wp_print_script_tag($attributes)
{
    echo '<script';
    foreach ($attributes as $name => $value) echo $value === true ? " $name" : " $name=\"" . esc_attr($value) . '"';
    echo '></script>';
}
function __($text, $domain) { return $text; }
function esc_attr($text) { return htmlspecialchars($text); }
function esc_html__($text, $domain) { return htmlspecialchars($text); }
function esc_html_e($text, $domain) { echo htmlspecialchars($text); }
function settings_fields($group) {}
function submit_button() {}

require __DIR__ . '/../../examples/wordpress/support-bot.php';

ob_start();
$hooks['admin_init']();
$hooks['admin_menu']();
if (isset($request['form'])) $result['option'] = $hooks['sanitize_support_bot']($request['form']);
$hooks[$request['hook']]();
echo json_encode($result + ['body' => ob_get_clean()]);
