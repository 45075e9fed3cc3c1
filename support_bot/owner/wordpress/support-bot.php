<?php
/**
 * Plugin Name: Support Bot
 * Description: Shows the support chat on your site, and tells it which customer is signed in.
 * Version: 1.1
 * Requires at least: 5.7
 * Requires PHP: 7.4
 * Text Domain: support-bot
 * Update URI: false
 */

namespace SupportBot;

defined('ABSPATH') || exit;

const OPTION = 'support_bot';
const TOKEN_SECONDS = 15 * 60;
const MIN_SECRET_LENGTH = 32;

add_action('init', function () {
    load_plugin_textdomain('support-bot', false, dirname(plugin_basename(__FILE__)));
});
add_action('wp_footer', __NAMESPACE__ . '\print_widget');
add_action('wp_ajax_support_bot_token', __NAMESPACE__ . '\send_token');
add_action('wp_ajax_nopriv_support_bot_token', __NAMESPACE__ . '\send_token');
add_action('admin_init', function () {
    register_setting(OPTION, OPTION, ['sanitize_callback' => __NAMESPACE__ . '\checked_settings']);
});
add_action('admin_menu', function () {
    $title = __('Support chat', 'support-bot');
    add_options_page($title, $title, 'manage_options', 'support-bot', __NAMESPACE__ . '\print_settings_page');
});

/** The support site writes preset.php into each download. What is typed here lasts until another is installed. */
function settings(): array
{
    $preset = require __DIR__ . '/preset.php';
    $typed = (array) get_option(OPTION, []);
    return ($typed['download'] ?? '') === $preset['download'] ? $typed : $preset;
}

/** The page is the same for everyone, as a page cache would hand a printed token to the next visitor. */
function print_widget(): void
{
    $address = settings()['address'];
    if (!$address) {
        return;
    }
    $url = wp_json_encode(admin_url('admin-ajax.php?action=support_bot_token', 'relative'));
    wp_print_inline_script_tag(<<<JS
        window.getSupportToken = async () => {
          const response = await fetch($url, { cache: "no-store" });
          if (!response.ok) throw new Error("WordPress answered " + response.status);
          return (await response.json()).token;
        };
        JS);
    wp_print_script_tag(['src' => "$address/widget.js", 'data-token' => 'getSupportToken', 'defer' => true]);
}

function send_token(): void
{
    nocache_headers();
    $user = wp_get_current_user();
    wp_send_json(['token' => $user->ID ? token_for($user, settings()['secret']) : null]);
}

/** It names no e-mail address. WordPress lets anyone register any, so that would open a guest's orders. */
function token_for(\WP_User $user, string $secret): string
{
    $claims = ['sub' => (string) $user->ID, 'name' => $user->display_name, 'exp' => time() + TOKEN_SECONDS];
    $signed = base64url('{"alg":"HS256","typ":"JWT"}') . '.' . base64url(wp_json_encode($claims));
    return $signed . '.' . base64url(hash_hmac('sha256', $signed, $secret, true));
}

function base64url(string $bytes): string
{
    return rtrim(strtr(base64_encode($bytes), '+/', '-_'), '=');
}

/** What to store. After a mistake, that is what was stored before. */
function checked_settings($form): array
{
    $typed = array_map('trim', array_filter((array) $form, 'is_string')) + ['address' => '', 'secret' => ''];
    $address = rtrim($typed['address'], '/');
    $secret = $typed['secret'] ?: settings()['secret'];
    if ($address !== '' && !preg_match('~^https?://([a-z0-9.-]+)(:\d+)?$~i', $address)) {
        $error = __('The address must look like https://support.example.com.', 'support-bot');
    } elseif (strlen($secret) < MIN_SECRET_LENGTH) {
        /* translators: %d is a number of characters. */
        $error = sprintf(__('The secret must be at least %d characters long.', 'support-bot'), MIN_SECRET_LENGTH);
    } else {
        return ['address' => $address, 'secret' => $secret] + settings();
    }
    add_settings_error(OPTION, OPTION, $error);
    return settings();
}

function print_settings_page(): void
{
    $address = settings()['address'];
    ?>
    <div class="wrap">
        <h1><?php esc_html_e('Support chat', 'support-bot'); ?></h1>
        <form action="options.php" method="post">
            <?php settings_fields(OPTION); ?>
            <table class="form-table" role="presentation">
                <tr>
                    <th scope="row"><label for="support-bot-address"><?php esc_html_e('Address', 'support-bot'); ?></label></th>
                    <td>
                        <input id="support-bot-address" name="support_bot[address]" type="url" class="regular-text"
                            placeholder="https://support.example.com" value="<?php echo esc_attr($address); ?>">
                        <p class="description"><?php esc_html_e('Where your support site is. Leave it empty to hide the chat.', 'support-bot'); ?></p>
                    </td>
                </tr>
                <tr>
                    <th scope="row"><label for="support-bot-secret"><?php esc_html_e('Secret', 'support-bot'); ?></label></th>
                    <td>
                        <input id="support-bot-secret" name="support_bot[secret]" type="password" class="regular-text" autocomplete="new-password">
                        <p class="description"><?php esc_html_e('A secret is saved. Leave this empty to keep it.', 'support-bot'); ?></p>
                    </td>
                </tr>
            </table>
            <?php submit_button(); ?>
        </form>
    </div>
    <?php
}
