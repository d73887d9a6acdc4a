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
static bool write_run(FILE *out, const char *title, cJSON *profile)
{
    json_add_text(profile, "title", title);
    char *text = cJSON_PrintUnformatted(profile);
    fputs("<script type=\"application/json\">", out);
    for (const char *next = text; next && *next; next++)
        *next == '<' ? fputs("\\u003c", out) : fputc(*next, out);
    fputs("</script>\n", out);
    cJSON_free(text);
    cJSON_Delete(profile);
    return text;
}

cJSON *profile_read_json(const char *path)
{
    FILE *in = fopen(path, "re");
    char *text = NULL;
    bool is_read = in && getdelim(&text, &(size_t){0}, '\0', in) >= 0;
    cJSON *profile = is_read ? cJSON_Parse(text) : NULL;
    free(text);
    if (in)
        fclose(in);
    if (cJSON_IsArray(cJSON_GetObjectItem(profile, "kernels")))
        return profile;
    cJSON_Delete(profile);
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
