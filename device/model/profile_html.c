/* Writes the profile as a page: page.html, and after it the JSON that its script draws. */
#include "device/model/profile.h"
#include "device/report/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

__asm__(".pushsection .rodata\n.hidden profile_page\n.global profile_page\n"
        "profile_page: .incbin \"" PROFILE_PAGE "\"\n.byte 0\n.popsection");
extern const char profile_page[];

/* No text of the user's can end the element, since it has no < left. */
static bool write_run(FILE *out, const char *title, json_t *profile)
{
    json_add_text(profile, "title", title);
    char *text = json_print(profile, JSON_ON_A_LINE);
    fputs("<script type=\"application/json\">", out);
    for (const char *next = text; next && *next; next++)
        *next == '<' ? fputs("\\u003c", out) : fputc(*next, out);
    fputs("</script>\n", out);
    free(text);
    json_decref(profile);
    return text;
}

json_t *profile_read_json(const char *path)
{
    FILE *in = fopen(path, "re");
    json_t *profile = in ? json_read_file(in, NULL) : NULL;
    if (in)
        fclose(in);
    if (json_is_array(json_object_get(profile, "kernels")))
        return profile;
    json_decref(profile);
    errno = in ? EILSEQ : errno;
    return NULL;
}

bool profile_write_html(FILE *out, const struct description *core,
                        const struct kernel_profile *kernels, const char *baseline)
{
    fputs(profile_page, out);
    return write_run(out, "This run", profile_as_json(core, kernels)) &&
           (!baseline || write_run(out, basename(baseline), profile_read_json(baseline)));
}
