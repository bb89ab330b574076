/* A controller for sample_specs/safety_injection, to be tested with `scr conform`:
 *
 *     cc -o controller examples/safety_injection.c
 *     scr conform sample_specs/safety_injection/safety_injection.ron -- ./controller
 *
 * Each line of standard input is one request, and gets one line in reply:
 *
 *     {"reset":true}                       {"cSafetyInjection":"On"}
 *     {"set":"mWaterPres","value":"20"}    {"cSafetyInjection":"On"}
 *
 * A timed specification also sends {"wait":500}. Only `main` knows the protocol, so it is the
 * part to copy for a program of your own.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOW = 900, PERMIT = 4000 };

typedef enum { TOO_LOW, PERMITTED, HIGH } Band;

typedef struct {
    Band band;
    bool reset, overridden;
} Controller;

static const Controller at_power_on = { .band = TOO_LOW, .reset = true };

static void on_pressure(Controller *controller, int pressure) {
    Band band = pressure < LOW ? TOO_LOW : pressure < PERMIT ? PERMITTED : HIGH;
    if ((band == HIGH) != (controller->band == HIGH)) controller->overridden = false;
    controller->band = band;
}

static void on_block(Controller *controller, bool is_on) {
    if (is_on && !controller->reset && controller->band != HIGH) controller->overridden = true;
}

static void on_reset(Controller *controller, bool is_on) {
    if (is_on) controller->overridden = false;
    controller->reset = is_on;
}

static bool injects(const Controller *controller) {
    return controller->band == TOO_LOW && !controller->overridden;
}

int main(void) {
    Controller controller = at_power_on;
    char line[256], name[64], value[64];
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "{\"set\":\"%63[^\"]\",\"value\":\"%63[^\"]\"", name, value) == 2) {
            bool is_on = strcmp(value, "On") == 0;
            if (strcmp(name, "mWaterPres") == 0) on_pressure(&controller, atoi(value));
            if (strcmp(name, "mBlock") == 0) on_block(&controller, is_on);
            if (strcmp(name, "mReset") == 0) on_reset(&controller, is_on);
        } else if (strstr(line, "\"reset\"")) {
            controller = at_power_on;
        }
        printf("{\"cSafetyInjection\":\"%s\"}\n", injects(&controller) ? "On" : "Off");
        /* Output to a pipe is buffered, and scr waits for each reply. */
        fflush(stdout);
    }
    return 0;
}
